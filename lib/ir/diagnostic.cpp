#include "ir/diagnostic.hpp"

namespace polyloom {

std::string remedyFor(Reason reason) {
  switch (reason) {
  case Reason::Other:
  case Reason::Quiet:
  case Reason::Invalid: break;
  case Reason::Parallel: return "remove its directive, if polyloom is to take the loop";
  case Reason::DependsOnOpenMp: return "name the compiler and its options, as 'polyloom cc' does";
  case Reason::Markers: return "put both markers around whole statements of one block";
  case Reason::Call:
    return "keep the procedure simple, and give its source with --with or a link through polyloom "
           "cc; or call it in a loop of its own";
  case Reason::CallOfC:
    return "give the function's source with --with, or link through polyloom cc; if it has no "
           "effects, declare it __attribute__((const)); or call it in a loop of its own";
  case Reason::CallOfCxx:
    return "use operator[], an accessor that only returns an element, or a pointer that is set "
           "before the loop";
  case Reason::Summary:
    return "let each iteration write elements of its own, and set its scratch before it reads it";
  case Reason::UnknownName:
    return "name the source of each module with --module, and the folder of each included file "
           "with -I";
  case Reason::TooLarge:
    return "split the code into smaller nests, or simplify its bounds and conditions";
  case Reason::Jump:
    return "find the last iteration first and make it the bound, or put the rest of the body under "
           "an 'if'";
  case Reason::Switch: return "end each case with a 'break'";
  case Reason::Step: return "count in steps of 1, and compute the index from the count";
  case Reason::Bounds:
    return "count in an integer, between bounds that are linear in outer counters and in variables "
           "that the loop does not change";
  case Reason::Counter: return "give the loop a counter of its own that only its header changes";
  case Reason::WrapAround: return "use a signed type, such as long, for the counters and sizes";
  case Reason::SpecialMemory: return "work on a plain local copy, and store it after the loop";
  case Reason::ChangedValue: return "copy that value into a local variable before the loop";
  case Reason::ConditionalPointer:
    return "read the pointer before the condition, or use one flat array";
  case Reason::UnknownSize: return "declare the array with its extents";
  case Reason::Allocation: return "allocate it in a statement before";
  case Reason::Overlap:
    return "use arrays that are neither pointers nor equivalenced, such as arguments";
  case Reason::PointerCast: return "cast once, into a variable that is set before the loop";
  case Reason::Pointer:
    return "use subscripts on pointers that are set before the loop and stay as they are";
  case Reason::SharedBytes: return "keep these values in plain members or arrays";
  case Reason::StaticDeclaration: return "move the declaration in front of the loop";
  case Reason::Macro: return "write the statement out, without the macro";
  case Reason::SharedLine: return "put each statement on a line of its own";
  case Reason::SharedEnd: return "end each loop with an END DO of its own";
  case Reason::PureProcedure:
    return "use a plain DO in place of DO CONCURRENT, or remove PURE from the procedure";
  case Reason::Construct: return "write it as DO loops and IF statements";
  case Reason::CompilerOptions: return "compile this file with other options";
  case Reason::Fusing:
    return "name the compiler with --compiler, and give it -fno-tree-vectorize or allow "
           "contraction";
  case Reason::VectorMath:
    return "name the compiler with --compiler, and give it -nostdinc or -ffast-math";
  case Reason::Libclang:
    return "write this in a way that Clang takes too, or move the loop to a function of its own";
  }
  return "move this out of the loop, or into a loop of its own; polyextract(1) lists what is "
         "modelled";
}

} // namespace polyloom
