! The procedures for one type and rank. Without THIS_CATEGORY the type is class(*), for masks and ids.

!> The distance between neighbours gives each stride, so a section is used where it lies.
subroutine THIS_DESCRIBE(array, found)
  THIS_TYPE, intent(in), target :: array THIS_AXES
  type(argument), intent(out) :: found
  type(argument) :: neighbour
  integer :: at(7), axis
  found%rank = size(shape(array))
  found%extents(:found%rank) = shape(array, c_int64_t)
#ifdef THIS_CATEGORY
  found%category = THIS_CATEGORY
  found%element_bytes = storage_size(array) / 8
  if (found%element_bytes == 0) return
#define THIS_LOCATE(described) described%first = ADDRESS_OF(array THIS_CELL)
#else
  ! An empty list has no element to tell its type, and any type will do.
  found%category = of_integers
  found%element_bytes = 1
#define THIS_LOCATE(described) call describe_element(array THIS_CELL, described)
#endif
  if (any(found%extents(:found%rank) == 0)) return
  at = 1
  THIS_LOCATE(neighbour)
  found%first = neighbour%first
#ifndef THIS_CATEGORY
  found%category = neighbour%category
  found%element_bytes = neighbour%element_bytes
#endif
  do axis = 1, found%rank
    if (found%extents(axis) == 1) cycle
    at(axis) = 2
    THIS_LOCATE(neighbour)
    found%strides_bytes(axis) = bytes_between(found, neighbour)
    at(axis) = 1
  end do
end subroutine
#undef THIS_LOCATE

#ifdef THIS_CATEGORY
#define THIS_PROCEDURE THIS_CHECK
#define THIS_ROLE as_check
#define THIS_INTENT in
#include "check.inc"
#define THIS_PROCEDURE THIS_INPUT
#define THIS_ROLE as_input
#define THIS_INTENT inout
#include "check.inc"
#define THIS_PROCEDURE THIS_OUTPUT
#define THIS_ROLE as_output
#define THIS_INTENT inout
#include "check.inc"
#endif
#undef THIS_AXES
#undef THIS_CELL
#undef THIS_DESCRIBE
#undef THIS_CHECK
#undef THIS_INPUT
#undef THIS_OUTPUT
