# Assertions on the text in `output`, for the suites of the front ends.
# shellcheck disable=SC2154 # Bats and the suites set `output`.

has() {
  local part
  for part; do assert_contains "$output" "$part" || return; done
}

lacks() {
  [[ $output != *"$1"* ]] || fail "did not expect: $1" "in: $output"
}

# occurs COUNT PATTERN
occurs() {
  [[ $(grep -c -- "$2" <<<"$output") == "$1" ]] || fail "expected $1 lines with: $2" "in: $output"
}
