version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - lll
    - misspell
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    lll:
      line-length: 120
      tab-width: 4
    testifylint:
      disable:
        - float-compare # many results are exact, and the tests say so
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
