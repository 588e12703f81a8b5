# Writes OUTPUT, a C++ file that holds the text of FILES (relative to ROOT) under the names by which
# kernels include them.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ "${ROOT}/${file}" text)
  string(REGEX REPLACE "^(include|core/kernel/standard)/" "" name "${file}")
  string(APPEND entries "    {\"${name}\", R\"tombola(${text})tombola\"},\n")
endforeach()
string(SHA256 hash "${entries}")
file(WRITE "${OUTPUT}" "#include \"core/support/embedded.hpp\"

namespace tombola {

static constexpr EmbeddedFile files[] = {
${entries}};

std::span<const EmbeddedFile> embedded_files() { return files; }
std::string_view embedded_hash() { return \"${hash}\"; }
std::string_view version() { return \"${VERSION}\"; }

}  // namespace tombola
")
