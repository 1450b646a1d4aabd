! The runner lets the original loops of a result with array syntax call this.
subroutine fell_back
  print '(a)', 'fell back'
end subroutine
