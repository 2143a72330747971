opweave_add_pytest(generator tests/codegen)
