  end subroutine
end subroutine
