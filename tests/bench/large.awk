# Prints a C file of a given `shape` and `size`, for timing the tools.

function begin(k) {
  print "void f" k "(int n, int m, double *restrict x, double *restrict y, double *restrict z) {"
  print "#pragma scop"
}

function end() {
  print "#pragma endscop\n}"
}

function array(k) {
  return "a" (k % arrays)
}

function sweep(k) {
  return array(k + 1) "[i][j] = " array(k) "[i - 1][j] + " array(k) "[i][j + 1] * " k ";"
}

BEGIN {
  arrays = shape == "chain" || shape == "body" ? size + 1 : 8
  for (k = 0; k < arrays; k++) print "double " array(k) "[1000][1000];"
  loops = "for (int i = 1; i < n; i++) for (int j = 0; j < m; j++) "
  if (shape == "regions") {
    for (k = 0; k < size; k++) {
      begin(k)
      print loops "for (int l = 0; l < n; l++) a0[i][j] += a1[i][l] * a2[l][j];"
      print loops sweep(k)
      end()
    }
    exit
  }
  begin(0)
  if (shape == "body" || shape == "dense-body") print loops "{"
  if (shape == "steps") print "for (int t = 0; t < m; t++) {"
  for (k = 0; k < size; k++) {
    if (shape == "body" || shape == "dense-body") print sweep(k)
    else if (shape == "vectors") print "for (int i = 0; i < n; i++) x[i] += y[i] * z[i + " k % 5 "];"
    else print loops sweep(k)
  }
  if (shape ~ /body|steps/) print "}"
  end()
}
