# Writes `files` mutants of its input, named NUMBER.SUFFIX, each with one slip of the kind that an
# editor makes. Only the lines that match `lines` change. The same `seed` gives the same mutants.

function below(limit) {
  seed = (seed * 48271) % 2147483647
  return seed % limit
}

function candidate() {
  return candidates[below(candidateCount)]
}

# Fills `parts` with the words, numbers and single other characters of `line`.
function tokenize(line, parts,    n) {
  for (n = 0; line != ""; line = substr(line, RLENGTH + 1)) {
    match(line, /^ *([A-Za-z_]+|[0-9]+|.)/)
    parts[n++] = substr(line, 1, RLENGTH)
  }
  return n
}

function slip(line,    parts, others, n, k, kind, result) {
  n = tokenize(line, parts)
  k = below(n)
  kind = below(10)
  while (kind < 4 && k < n - 1 && parts[k] !~ /[0-9]/) k++
  if (kind < 4) sub(/[^ ]+/, numbers[1 + below(numberCount)], parts[k])
  else if (kind == 4) parts[k] = ""
  else if (kind == 5) n = k
  else if (kind < 8) parts[k] = parts[below(n)]
  else parts[k] = others[below(tokenize(text[candidate()], others))]
  for (k = 0; k < n; k++) result = result parts[k]
  return result
}

{ text[NR] = $0 }
NF > 0 && $0 ~ lines { candidates[candidateCount++] = NR }

END {
  numberCount = split("0 0 1 1 2 2 3 -1 7 64 2147483647 9223372036854775807 99999999999999999999", numbers)
  for (file = 0; file < files; file++) {
    name = file "." suffix
    at = candidate()
    kind = below(12)
    for (k = 1; k <= NR; k++) {
      if (k != at) print text[k] > name
      else if (kind == 0) print text[k] "\n" text[k] > name
      else if (kind == 1) print text[candidate()] > name
      else if (kind == 2) print "" > name
      else print slip(text[k]) > name
    }
    close(name)
  }
}
