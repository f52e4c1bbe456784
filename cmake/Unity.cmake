# assay_compile_by_folder(TARGET [APART source...])
#
# Compiles the target's sources one top folder at a time, since most of a file's time goes on headers that its
# neighbours include too. A file that Highway includes once for each instruction set must stay APART.
function(assay_compile_by_folder target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" APART)
  if(NOT ASSAY_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header, where a member of an unnamed namespace would be a fault.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  list(REMOVE_ITEM sources "" ${given_APART})
  foreach(source IN LISTS sources)
    string(REGEX MATCH "^[^/]*/" folder ${source})
    string(MAKE_C_IDENTIFIER "${target}/${folder}" group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()
