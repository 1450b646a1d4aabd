# Two headers that define one name in one namespace share their inline functions, whatever the
# types' members are, and neither the compiler nor the linker says so.
/^namespace .* \{$/ { space = $2 }
/^(class|struct|enum class) [A-Za-z0-9_]+ [^;]*\{/ {
  name = space "::" ($1 == "enum" ? $3 : $2)
  if (name in home) {
    print FILENAME ":" FNR ": error: " name " is also defined in " home[name]
    status = 1
  }
  home[name] = FILENAME
}
END { exit status }
