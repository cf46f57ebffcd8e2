# Puts the font of pictures into the library, which then needs no file at run time.
find_file(WEFT_FONT DejaVuSans.ttf PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/TTF fonts REQUIRED
          DOC "The TrueType font for the labels of pictures")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/font.cpp CONTENT [[
asm(R"(.pushsection .rodata
.globl weft_font, weft_font_end
.hidden weft_font, weft_font_end
weft_font: .incbin "@WEFT_FONT@"
weft_font_end:
.popsection)");
]] @ONLY)
target_sources(weft PRIVATE ${PROJECT_BINARY_DIR}/font.cpp)
