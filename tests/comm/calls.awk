# Reads `commgen --list`. Of each line with each type that fits, takes every `step`-th, with the
# built-in operators in turn. Writes its request to the file `requests`, and its call, for check.c,
# to the output.

BEGIN {
  split("int32 int64 float double complex dcomplex logical", types)
  split("+ Sum * Product && And || Or != Neqv max Max min Min iand Iand ior Ior ieor Ieor " \
        "myOp User broadcast Broadcast allgather Allgather exchange Exchange", words)
  for (k = 1; k in words; k += 2) kind[words[k]] = words[k + 1]
  if (!fortran) print "#include \"routines.c\""
}

function operators(op, type) {
  if (op == "+") return type == "logical" ? "&& || !=" : "+ *"
  if (op != "max") return op
  return type ~ /^int/ ? "max min iand ior ieor" : type ~ /^(float|double)$/ ? "max min" : ""
}

function add(type, op,    name, ctype, request, arguments, by) {
  name = "r" ++made
  ctype = type == "complex" ? "fcomplex" : type
  request = type ": " before (op == "myOp" ? "my_" ctype : op) after " as " name
  print request > requests
  by = fortran ? ", &a->" : ", a->"
  arguments = "a->in" (in_place ? "" : ", a->out") (vector ? by "n" : "")
  if (op == "broadcast") arguments = arguments by "root"
  if (op == "exchange") arguments = arguments by "to" by "from"
  if (group) arguments = arguments by (fortran ? "handle" : "group")
  if (fortran) print "void " name "_();"
  print "static void call_" name "(Arguments *a) { " name (fortran ? "_" : "") "(" arguments "); }"
  table = table sprintf("  {\"%s\", call_%s, k_%s, %s, %d, %d, %d, %d},\n", request, name, ctype,
                        kind[op], in_place, vector, group, $NF == "ring")
}

{
  match($0, /[^ ]+\{/)
  before = substr($0, 1, RSTART - 1)
  pattern = substr($0, RSTART, RLENGTH - 1)
  after = substr($0, RSTART + RLENGTH - 1)
  in_place = $1 ~ /^in/
  vector = after ~ /^\{in\(/
  group = after ~ / on /
  for (t = 1; t in types; t++) {
    n = split(operators(pattern, types[t]), ops)
    if (n > 0 && seen++ % step == 0) add(types[t], ops[1 + turn[pattern, t]++ % n])
  }
}

END { printf "static const Routine routines[] = {\n%s};\n", table }
