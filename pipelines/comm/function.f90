    interface
      function @OP@(left, right)
        import
        @TYPE@, intent(in) :: left, right
        @TYPE@ :: @OP@
      end function
    end interface
