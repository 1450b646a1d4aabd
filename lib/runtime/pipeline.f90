! Stages on threads, each of which keeps behind the one before it, as in pipeline.c.

! Column s mod 256 of `done` holds the last step that the stage before stage s has done.
recursive subroutine polyloom_open(done)
  implicit none
  integer(8) :: done(8, 0:255)
  done(1, :) = -huge(0_8)
  done(1, 0) = huge(0_8)
end subroutine

recursive subroutine polyloom_wait(done, stage, step)
  implicit none
  integer(8) :: done(8, 0:255), stage, step, tries, seen
  interface
    subroutine yield() bind(c, name='sched_yield')
    end subroutine
  end interface
  do tries = 1, huge(0_8) - 1
    !$omp atomic read
    seen = done(1, iand(stage, 255_8))
    if (seen >= step) exit
    if (tries > 30000) call yield()
  end do
  !$omp flush
end subroutine

recursive subroutine polyloom_post(done, stage, step)
  implicit none
  integer(8) :: done(8, 0:255), stage, step
  !$omp flush
  !$omp atomic write
  done(1, iand(stage + 1, 255_8)) = step
end subroutine

! Stages end in order, and leave their columns as they found them, so 255 may run at once.
recursive subroutine polyloom_finish(done, stage)
  implicit none
  integer(8) :: done(8, 0:255), stage
  external :: polyloom_wait, polyloom_post
  call polyloom_wait(done, stage, huge(0_8))
  call polyloom_post(done, stage + 255, -huge(0_8))
  call polyloom_post(done, stage, huge(0_8))
end subroutine
