# Copies the blocks of C++ out of Markdown files. A program gets a file named after its page. Any other block becomes a
# function in its page's namespace, where given_names.hpp declares what the text takes for granted.
BEGIN { print "#include \"given_names.hpp\"" > "fragments.cpp" }
FNR == 1 { page = FILENAME; gsub(/.*\/|\.md$/, "", page) }
/^```cpp/ { inside = 1; block = "#line " FNR + 1 " \"" FILENAME "\"\n"; next }
inside && /^```/ {
  inside = 0
  if (block ~ /\nint main/) print block > (page ".cpp")
  else print "namespace " page "_page { inline void block" NR "() {\n" block "} }" > "fragments.cpp"
}
inside { block = block $0 "\n" }
