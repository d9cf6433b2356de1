package eval

import "strings"

// valueHabits are names from R, NumPy, MATLAB and their like, and what to write here.
var valueHabits = byEachName(map[string]string{
	"np numpy math Math jnp torch sp sympy scipy pd plt": "functions need no prefix here: write sin(x), not np.sin(x)",

	"True TRUE": "write true", "False FALSE": "write false", "Inf": "write inf", "NaN": "write nan",
	"None": "to make a vector a column, write columns(v)", "dx": "for d/dx, write diff(f, x)",
})

// functionHabits are the same for names that are called.
var functionHabits = byEachName(map[string]string{
	"pow power": "write x^y", "square": "write x^2", "sqr": "write x^2, or sqrt(x)",
	"nthroot cbrt": "write sign(x)*abs(x)^(1/3)",
	"arcsin":       "write asin", "arccos": "write acos", "arctan": "write atan", "arctan2": "write atan2",
	"arcsinh": "write asinh", "arccosh": "write acosh", "arctanh": "write atanh",
	"sec": "write 1/cos(x)", "csc": "write 1/sin(x)", "cot": "write cos(x)/sin(x)", "sinc": "write sin(pi*x)/(pi*x)",
	"sind cosd tand deg2rad radians": "angles are in radians: write sin(x*pi/180)", "exp2": "write 2^x",
	"ceiling": "write ceil", "trunc fix": "write sign(x)*floor(abs(x))", "clamp": "write clip",
	"expit plogis logistic": "write sigmoid", "logit qlogis": "write log(p/(1 - p))",
	"gammaln loggamma": "write lgamma", "digamma psi": "write polygamma(0, x)", "ifelse": "write where",
	"maximum pmax": "write max(a, b)", "minimum pmin": "write min(a, b)",

	"c array asarray matrix": "write the list alone: [1, 2, 3]", "arange seq": "write range, or linspace",
	"logspace": "write 10^linspace(low, high, n)", "rep repmat full": "write x*ones(n)", "identity": "write eye",
	"length numel nrow": "write len", "size dim ncol": "write len or shape",
	"head": "write x[:6]", "tail": "write x[-6:]",
	"transpose": "write A.T", "matmul": "write A@B", "crossprod": "write A.T@B", "mldivide": "write solve(A, b)",
	"chol": "write cholesky", "eig eigen eigh eigvalsh": "write eigvals", "slogdet": "write logdet",
	"rbind vstack vertcat concatenate append": "write concat", "cbind hstack horzcat column_stack": "write columns",
	"order": "write argsort", "sorted": "write sort", "rev flip": "write x[::-1]",
	"which find nonzero": "write range(len(x))[condition]",

	"sd": "write std(x, ddof=1)", "average": "write mean", "cumprod": "write exp(cumsum(log(x))), for positive x",
	"percentile prctile": "write quantile(x, p/100)", "cor corr corrcoef": "divide cov by both standard deviations",
	"rowSums": "write sum(A, axis=1)", "colSums": "write sum(A, axis=0)",
	"rowMeans": "write mean(A, axis=1)", "colMeans": "write mean(A, axis=0)",
	"rand runif uniform": "write random", "randn rnorm": "write normal",
	"dnorm normpdf": "write pdf(Normal(mean, sd), x)", "pnorm normcdf": "write cdf(Normal(mean, sd), x)",
	"qnorm norminv": "write quantile(Normal(mean, sd), p)", "qt tinv": "write quantile(StudentT(df), p)",
	"dpois poisspdf": "write pdf(Poisson(mean), k)", "dbinom binopdf": "write pdf(Binomial(n, p), k)",
	"pchisq chi2cdf": "write cdf(ChiSquared(df), x)", "qchisq chi2inv": "write quantile(ChiSquared(df), p)",

	"gradient": "write grad", "derivative deriv": "write diff", "quad integral": "write integrate",
	"odeint solve_ivp ode45 lsoda": "write ode", "fzero uniroot brentq fsolve": "write root, or solve",
	"optim optimize nlm fmin fminsearch fminunc fmincon linprog quadprog": "write minimize",
	"curve_fit nls lm glm polyfit lsqcurvefit nlinfit fitlm":              "write fit(y ~ model)",
	"coef": "a fit f has f.at", "confint": "a fit f has f.table", "anova AIC": "write compare(f1, f2)",
	"resid residuals": "a fit f has f.residuals",

	"read_csv read_excel readtable readmatrix csvread loadtxt genfromtxt": "write load",
	"to_csv writetable savetxt savefig ggsave":                            "write save(x, path)",
	"glob dir":                "write files",
	"mutate transform assign": "write with(table, name=values)", "subset filter": "write t[t.x > 0]",
	"describe str": "write summary(table), or text(x)", "histogram": "write hist", "disp cat": "write print",
	"scatter contour fplot curve": "write plot", "errorbar": "write plot(x, y, yerr=)",
	"surf persp":               `write plot(f, view="surface")`,
	"semilogx semilogy loglog": `write plot(..., log="x"), "y" or "xy"`,
})

// optionHabits are the names that options have elsewhere, and here. They hold for built-ins that have that option.
var optionHabits = byEachName(map[string]string{
	"start x0 p0 init initial par guess y0": "from", "bounds lower upper lb ub range": "over",
	"constraints st": "subject_to", "learning_rate rate stepsize": "lr", "batch_size": "batch",
	"maxiter max_iter maxit iterations steps": "nmax", "subset": "where", "w weight": "weights", "yerr": "sigma",
	"sep delimiter": "separator", "dec": "decimal", "skiprows": "skip", "nrows": "rows", "sheet_name": "sheet",
	"fileEncoding": "encoding", "dim": "axis", "origin": "since", "breaks": "bins",
	"main": "title", "xlab": "xlabel", "ylab": "ylabel", "legend": "label", "figsize": "size", "type fmt": "style",
})

// byEachName gives each of the names in a key, which blanks separate, its own entry.
func byEachName(groups map[string]string) map[string]string {
	each := map[string]string{}
	for names, hint := range groups {
		for name := range strings.FieldsSeq(names) {
			each[name] = hint
		}
	}
	return each
}

// otherFunctions are well-known names of what gdsh lacks. Each is spelt much like a built-in that means another thing.
const otherFunctions = "mode sem rem mad mod cummax cummin sample rank conv conj fft svd qr lu expm logm sqrtm pinv " +
	"kron sech coth csch erfi erfinv erfcinv beta besselj dgamma pgamma qgamma dexp nanmean nansum nanstd nanmax " +
	"nanmin interp step roots real imag ones_like cumtrapz trapz line lines points table scale"
