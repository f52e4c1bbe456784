# Has PROGRAM write its man page and completions into FOLDER. A program that cannot run where it is built,
# as on some login nodes, is installed without them.
function(write name)
  execute_process(COMMAND ${PROGRAM} ${ARGN} OUTPUT_FILE ${FOLDER}/${name} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    file(REMOVE ${FOLDER}/${name})
    message(WARNING "${name} will not be installed, since ${PROGRAM} failed to write it: ${status}")
  endif()
endfunction()

file(MAKE_DIRECTORY ${FOLDER})
write(assay.1 manual)
write(assay completions bash)
write(_assay completions zsh)
write(assay.fish completions fish)
