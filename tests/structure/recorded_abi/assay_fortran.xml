<abi-corpus version="2.1" soname="libassay_fortran.so.1">
  <elf-function-symbols>
    <elf-symbol name="__assay_MOD_assay_finish" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_MOD_assay_recorded_shape" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_MOD_assay_recorded_type" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_MOD_assay_replay_next" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_MOD_assay_scope_begin" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_MOD_assay_scope_end" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_MOD_step_32" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_MOD_step_64" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___copy_INTEGER_1_" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___copy_INTEGER_2_" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___copy_INTEGER_4_" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___copy_INTEGER_8_" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___copy_LOGICAL_4_" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___copy_assay_layouts_Assay_layout" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___copy_assay_layouts_Axis_list" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD_new_layout" version="ASSAY_1" is-default-version="yes" type="func-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
  </elf-function-symbols>
  <elf-variable-symbols>
    <elf-symbol name="__assay_layouts_MOD___def_init_assay_layouts_Assay_layout" size="1792" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___def_init_assay_layouts_Axis_list" size="128" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___vtab_INTEGER_1_" size="48" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___vtab_INTEGER_2_" size="48" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___vtab_INTEGER_4_" size="48" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___vtab_INTEGER_8_" size="48" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___vtab_LOGICAL_4_" size="48" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___vtab__STAR" size="56" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___vtab_assay_layouts_Assay_layout" size="56" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
    <elf-symbol name="__assay_layouts_MOD___vtab_assay_layouts_Axis_list" size="56" version="ASSAY_1" is-default-version="yes" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes" />
  </elf-variable-symbols>
</abi-corpus>
