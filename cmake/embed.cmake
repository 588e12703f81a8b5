# Writes OUTPUT, a C++ file that holds the text of FILES (relative to ROOT) under the names by which
# kernels include them, and that of RESOURCES under their own.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ "${ROOT}/${file}" text)
  string(REGEX REPLACE "^(include|core/kernel/standard)/" "" name "${file}")
  string(APPEND entries "    {\"${name}\", R\"tombola(${text})tombola\"},\n")
endforeach()
set(resources "")
foreach(file IN LISTS RESOURCES)
  file(READ "${ROOT}/${file}" text)
  string(APPEND resources "  if (name == \"${file}\") return R\"tombola(${text})tombola\";\n")
endforeach()
string(SHA256 hash "${entries}")
file(WRITE "${OUTPUT}" "#include \"core/support/embedded.hpp\"

namespace tombola {

static constexpr EmbeddedFile files[] = {
${entries}};

std::span<const EmbeddedFile> embedded_files() { return files; }
std::string_view embedded_hash() { return \"${hash}\"; }
std::string_view version() { return \"${VERSION}\"; }

std::string_view resource(std::string_view name) {
${resources}  return {};
}

}  // namespace tombola
")
