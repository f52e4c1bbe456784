<abi-corpus version="2.1" soname="libassay_fortran_mpi.so.1">
  <elf-function-symbols>
    <elf-symbol name="__assay_mpi_MOD_use_integer" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_mpi_MOD_use_type" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
  </elf-function-symbols>
</abi-corpus>
