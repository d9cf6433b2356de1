package table

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTimesAgreeWithTheStandardLibrary(t *testing.T) {
	for layout, format := range map[string]string{
		time.RFC3339Nano: "", "2006-01-02 15:04:05.000 -0700": "",
		"2 January 2006, 3:04:05.000 PM -07:00": "%d %B %Y, %I:%M:%S.%f %p %z",
		"2006002150405.000Z0700":                "%Y%j%H%M%S%z",
	} {
		random := rand.New(rand.NewPCG(1, 2))
		for range 1000 {
			zone := time.FixedZone("", 1800*(random.IntN(49)-24))
			want := time.UnixMilli(random.Int64N(1e13) - 5e12).In(zone)
			times, err := ReadTimes([]string{want.Format(layout)}, format)
			require.NoError(t, err)
			require.Equal(t, Time{want.Unix(), int64(want.Nanosecond()), true}, times.Cells[0], want.Format(layout))
		}
	}
}
