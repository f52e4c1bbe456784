<abi-corpus version="2.1" soname="libassay_mpi.so.1">
  <elf-function-symbols>
    <elf-symbol name="assay_fortran_use_communicator" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_ranks_from_mpi" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="assay_use_communicator" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
  </elf-function-symbols>
  <abi-instr address-size="64" path="0-mpi.cpp" language="LANG_C_plus_plus_14">
    <type-decl name="char" size-in-bits="8" id="a84c031d" />
    <array-type-def dimensions="1" type-id="a84c031d" size-in-bits="8192" id="b54ce520">
      <subrange length="1024" type-id="f0981eeb" id="c60446f8" />
    </array-type-def>
    <enum-decl name="assay_status" id="9fb241ce">
      <underlying-type type-id="9cac1fee" />
      <enumerator name="ASSAY_OK" value="0" />
      <enumerator name="ASSAY_ABSENT" value="1" />
      <enumerator name="ASSAY_FAILED" value="2" />
    </enum-decl>
    <type-decl name="int" size-in-bits="32" id="95e97e5e" />
    <class-decl name="assay_error" size-in-bits="8192" is-struct="yes" visibility="default" id="e502d669">
      <data-member access="public" layout-offset-in-bits="0">
        <var-decl name="message" type-id="b54ce520" visibility="default" />
      </data-member>
    </class-decl>
    <typedef-decl name="MPI_Comm" type-id="ede5c707" id="0013bf71" />
    <typedef-decl name="assay_error" type-id="e502d669" id="8a9a958e" />
    <typedef-decl name="assay_status" type-id="9fb241ce" id="e90bca2a" />
    <type-decl name="unnamed-enum-underlying-type-32" is-anonymous="yes" size-in-bits="32" alignment-in-bits="32" id="9cac1fee" />
    <type-decl name="unsigned long int" size-in-bits="64" id="f0981eeb" />
    <pointer-type-def type-id="8a9a958e" size-in-bits="64" id="dfbccef1" />
    <pointer-type-def type-id="7f6f351f" size-in-bits="64" id="ede5c707" />
    <class-decl name="ompi_communicator_t" is-struct="yes" visibility="default" is-declaration-only="yes" id="7f6f351f" />
    <type-decl name="void" id="48b5725f" />
    <function-decl name="assay_ranks_from_mpi" mangled-name="assay_ranks_from_mpi" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_ranks_from_mpi@@ASSAY_1">
      <parameter type-id="0013bf71" />
      <parameter type-id="dfbccef1" />
      <return type-id="e90bca2a" />
    </function-decl>
    <function-decl name="assay_use_communicator" mangled-name="assay_use_communicator" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_use_communicator@@ASSAY_1">
      <parameter type-id="0013bf71" />
      <return type-id="48b5725f" />
    </function-decl>
    <function-decl name="assay_fortran_use_communicator" mangled-name="assay_fortran_use_communicator" visibility="default" binding="global" size-in-bits="64" elf-symbol-id="assay_fortran_use_communicator@@ASSAY_1">
      <parameter type-id="95e97e5e" />
      <return type-id="48b5725f" />
    </function-decl>
  </abi-instr>
</abi-corpus>
