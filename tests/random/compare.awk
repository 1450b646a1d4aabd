# Compares what an original and its result print. For each seed it writes `SEED failed: CAUSE`, or
# `SEED ok NEW` with the number of calls in which no original loop ran.
FNR == NR {
  if (!($1 in expected)) order[++seeds] = $1
  expected[$1] = expected[$1] $0 "\n"
  next
}
$0 == "fell back" { fell = 1; next }
{ actual[$1] = actual[$1] $0 "\n"; new[$1] += !fell; fell = 0 }
END {
  for (k = 1; k <= seeds; k++) {
    seed = order[k]
    print seed, (actual[seed] == expected[seed] ? "ok " new[seed] : "failed: it prints something else")
  }
}
