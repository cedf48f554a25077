# Links cargo's ARCHIVE into one object, OUTPUT, whose only global symbols are the functions of HEADER.
# Left as it is, the archive's copy of Rust's runtime clashes with that of any other Rust static library.

file(STRINGS "${HEADER}" declarations REGEX "^(dbmf_status |const char \\*)dbmf_")
string(REGEX MATCHALL "dbmf_[a-z_]+\\(" exports "${declarations}")
list(TRANSFORM exports REPLACE "(.*)\\(" "--require-defined=\\1")

# Without --force-group-allocation the final link drops this copy's section groups, and the first panic crashes.
execute_process(
  COMMAND "${LINKER}" -r --gc-sections --force-group-allocation ${exports} "${ARCHIVE}" -o "${OUTPUT}.linked"
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(
  COMMAND "${OBJCOPY}" --wildcard --keep-global-symbol=dbmf_* --strip-debug -R .llvmbc -R .llvmcmd
          "${OUTPUT}.linked" "${OUTPUT}"
  COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${OUTPUT}.linked")
