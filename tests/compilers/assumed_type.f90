! What only gfortran takes: a wrapper that passes on an array of any type and rank.
program assumed_type
  use assay
  implicit none
  call wrapper("reals", [1.5, 2.5])
  call wrapper("count", 3)
contains
  subroutine wrapper(name, array)
    character(len=*), intent(in) :: name
    type(*), intent(in) :: array(..)
    call assay_check(name, array)
  end subroutine
end program
