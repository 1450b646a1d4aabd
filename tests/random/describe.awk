# Reads a batch, its result and the harness's outcomes. To each `SEED ok NEW` it adds the program's
# shape, and whether it was transformed, has threads, and has vector loops.
FNR == 1 { file++; seed = "" }
file < 3 && /^(\/\*|!) seed [0-9]+: / { seed = $3 + 0; shape[seed] = $4 }
file < 3 && /^subroutine kernel[0-9]+\(/ { seed = substr($2, 7) + 0; shape[seed] = "arrays" }
file < 3 && /^module procedure kernel[0-9]+$/ { seed = substr($3, 7) + 0; shape[seed] = "arrays" }
file < 3 && /^static void call_/ { seed = "" }
file < 3 && seed != "" {
  guards[file, seed] += /if \(!polyloom_safe\)|:: polyloom_safe/
  threads[file, seed] += /omp +parallel/
  vectors[file, seed] += /omp +simd/
}
file == 3 && $2 != "ok" { print }
file == 3 && $2 == "ok" {
  print $0, shape[$1], (guards[2, $1] > 0), (threads[2, $1] > threads[1, $1]),
    (vectors[2, $1] > 0)
}
