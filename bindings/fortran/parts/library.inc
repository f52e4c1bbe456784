!> The functions of the C interface that the module `assay` calls.
module assay_library
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t
  use assay_layouts, only: max_rank
  implicit none

  interface
    !> 0 once it is known that checks have nothing to do.
    integer(c_int) function assay_is_on() bind(C, name="assay_fortran_is_on")
      import :: c_int
    end function

    subroutine c_scope_begin(name, file, line) bind(C, name="assay_scope_begin")
      import :: c_char, c_int
      character(kind=c_char), intent(in) :: name(*), file(*)
      integer(c_int), value :: line
    end subroutine

    subroutine c_scope_end() bind(C, name="assay_scope_end")
    end subroutine

    integer(c_int) function c_replay_next(path) bind(C, name="assay_replay_next")
      import :: c_char, c_int
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function c_recorded_shape(path, lengths) bind(C, name="assay_fortran_recorded_shape")
      import :: c_char, c_int, max_rank
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), intent(out) :: lengths(max_rank)
    end function

    integer(c_int) function c_recorded_type(path) bind(C, name="assay_recorded_type")
      import :: c_char, c_int
      character(kind=c_char), intent(in) :: path(*)
    end function

    subroutine c_step(number) bind(C, name="assay_step")
      import :: c_int64_t
      integer(c_int64_t), value :: number
    end subroutine

    integer(c_int) function c_finish() bind(C, name="assay_finish")
      import :: c_int
    end function
  end interface
end module
