#include "mesh/measures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

#include <weft/weft.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <sstream>

namespace weft::test {
namespace {

std::filesystem::path sample(const std::string& name) { return data_file("fem/meshes/" + name + ".msh"); }

Mesh from_text(const std::string& text, const std::string& name = "typed.msh") {
  const ScratchDirectory directory;
  return read_mesh(directory.write(name, text));
}

void expect_warning(const std::string& text, const std::string& fragment) {
  testing::internal::CaptureStderr();
  EXPECT_NO_THROW(from_text(text));
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_EQ(printed.find(fragment) != std::string::npos, world().rank() == 0) << printed;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  EXPECT_NE(text.find(from), std::string::npos) << from;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

// A unit square whose left side, and whose surface, are each in two groups.
const std::string names = R"($PhysicalNames
4
1 1 "left"
1 2 "all walls"
2 1 "steel"
2 2 "body"
$EndPhysicalNames
)";

const std::string square2 = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + names + R"($Nodes
4
10 0 0 0
20 1 0 0
40 0 1 0
30 1 1 0
$EndNodes
$Elements
9
1 1 2 1 4 40 10
2 1 2 2 4 40 10
3 1 2 2 1 10 20
4 1 2 2 1 20 30
5 1 2 2 1 30 40
6 2 2 1 1 10 20 30
7 2 2 1 1 10 40 30
8 2 2 2 1 10 20 30
9 2 2 2 1 10 40 30
$EndElements
)";

const std::string square4 = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n" + names + R"($Entities
0 2 1 0
1 0 0 0 1 1 0 1 2 0
4 0 0 0 0 1 0 2 1 -2 0
1 0 0 0 1 1 0 2 1 2 2 1 4
$EndEntities
$Nodes
1 4 10 40
2 1 0 4
10
20
40
30
0 0 0
1 0 0
0 1 0
1 1 0
$EndNodes
$Elements
3 6 1 7
1 4 1 1
1 40 10
1 1 1 3
3 10 20
4 20 30
5 30 40
2 1 2 2
6 10 20 30
7 10 40 30
$EndElements
)";

void expect_square(const Mesh& mesh) {
  EXPECT_EQ(mesh.geometric_dimension(), 2);
  EXPECT_EQ(volume(mesh), 1);
  EXPECT_EQ(volume(mesh, "steel"), 1);
  EXPECT_EQ(volume(mesh, 2), 1);
  EXPECT_EQ(area(mesh, mesh.exterior_facets("left")), 1);
  EXPECT_EQ(area(mesh, mesh.exterior_facets("all walls")), 4);
}

void expect_facets(const Mesh& mesh, int tag, const char* name, int facets, double size) {
  EXPECT_EQ(count(mesh.facets(tag)), facets) << name;
  EXPECT_NEAR(area(mesh, mesh.facets(name)), size, 1e-11 * size) << name;
}

TEST(ParallelGmsh, ReadsThePlateHoweverItWasSaved) {
  for (const std::string variant : {"", "_v22_ascii", "_v22_binary", "_v41_binary", "_crlf", "_saveall", "_nophysical",
                                    "_sparse_tags", "_two_groups", "_two_groups_v22", "_partitioned"}) {
    SCOPED_TRACE(variant);
    const Mesh mesh = read_mesh(sample("plate" + variant));
    EXPECT_EQ(mesh.vertices().global_size(), 192);
    EXPECT_EQ(cell_count(mesh), 323);
    EXPECT_EQ(count(mesh.exterior_facets()), 61);
    EXPECT_NEAR(volume(mesh), 1.85608141439331, 1e-11);
    if (variant == "_nophysical") {
      EXPECT_ERROR(mesh.cells("steel"), "valid tags: none");
      EXPECT_TRUE(mesh.facet_tags().empty());
      continue;
    }
    EXPECT_NEAR(volume(mesh, "steel"), 1.05608141439332, 1e-11);
    EXPECT_NEAR(volume(mesh, 2), 0.8, 1e-11);
    expect_facets(mesh, 11, "left", 8, 1);
    expect_facets(mesh, 12, "right", 8, 1);
    expect_facets(mesh, 13, "bottom", 17, 2);
    expect_facets(mesh, 14, "top", 17, 2);
    expect_facets(mesh, 15, "hole", 11, 1.36358557511252);
    expect_facets(mesh, 16, "interface", 2 * 8, 2);
    EXPECT_ERROR(mesh.exterior_facets(16), "8 interior facets");
    if (variant.starts_with("_two_groups")) expect_facets(mesh, 17, "loaded", 25, 3);
  }
}

TEST(ParallelGmsh, ReadsTetrahedra) {
  const Mesh mesh = read_mesh(sample("bracket"));
  EXPECT_EQ(cell_count(mesh), 521);
  EXPECT_EQ(count(mesh.exterior_facets()), 358);
  EXPECT_NEAR(volume(mesh, "arm"), 0.5625, 1e-11);
  expect_facets(mesh, 11, "clamp", 18, 0.375);
  expect_facets(mesh, 13, "free", 322, 7.5);
  expect_facets(mesh, 16, "interface", 2 * 18, 2 * 0.375);
}

TEST(ParallelGmsh, ReadsLinesAlongX) {
  const Mesh mesh = from_text(
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n3\n1 0 0 0\n2 3 0 0\n3 1 0 0\n$EndNodes\n"
      "$Elements\n3\n1 15 2 7 1 2\n2 1 0 1 3\n3 1 0 3 2\n$EndElements\n");
  EXPECT_EQ(mesh.geometric_dimension(), 1);
  EXPECT_EQ(volume(mesh), 3);
  EXPECT_EQ(count(mesh.exterior_facets(7)), 1);
}

TEST(ParallelGmsh, ReadsEntitiesInTwoGroupsHoweverTheyAreTyped) {
  for (const std::string& text : {square2, square4}) {
    expect_square(from_text(text, "UPPER.MSH"));
    expect_square(from_text("\xEF\xBB\xBF" + replaced(text, "\n", " \t\r\n\r\n")));
    expect_square(from_text(replaced(text, "\n", "\r")));
    expect_square(from_text("a title\n$Comments\n$Nodes\n$EndComments\n" + text + "$Periodic\n0\n$EndPeriodic"));
    expect_square(from_text(replaced(replaced(text, "$Nodes", "$NODES"), "1 1 0\n", "+1. 1.0E+00 -1e-17\n")));
  }
  expect_square(from_text(replaced(square2, " 0\n", " 2.5\n")));
  expect_square(from_text(replaced(square2, "4\n10 0", "5\n1 0 0 9\n10 0")));
  expect_square(from_text(replaced(replaced(square2, "Nodes", "ParametricNodes"), " 0\n", " 0 2 1 0.5 0.5\n")));
  expect_square(from_text(replaced(replaced(square4, "2 1 0 4", "1 1 1 4"), "0 0 0\n1 0 0\n0 1 0\n1 1 0\n",
                                   "0 0 0 1\n1 0 0 2\n0 1 0 3\n1 1 0 4\n")));
}

TEST(ParallelGmsh, ReadsTheOtherByteOrderAndShortSizes) {
  const auto words = [](std::initializer_list<std::uint32_t> values) {
    std::string bytes;
    for (const std::uint32_t value : values) {
      for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
    }
    return bytes;
  };
  const std::uint32_t two = 0x40000000;  // the upper half of 2.0
  const Mesh mesh = from_text("$MeshFormat\n4.1 1 4\n" + words({1}) + "\n$EndMeshFormat\n$Nodes\n" +
                              words({1, 3, 1, 3, 2, 1, 0, 3, 1, 2, 3}) + words({0, 0, 0, 0, 0, 0}) +
                              words({two, 0, 0, 0, 0, 0}) + words({0, 0, two, 0, 0, 0}) + "\n$EndNodes\n$Elements\n" +
                              words({1, 1, 1, 1, 2, 1, 2, 1, 1, 1, 2, 3}) + "\n$EndElements\n");
  EXPECT_EQ(volume(mesh), 2);
}

TEST(ParallelGmsh, RefusesWhatItCannotRepresentByName) {
  const auto with_element = [](int code, int nodes) {
    std::string element = "10 " + std::to_string(code) + " 0";
    for (int node = 0; node < nodes; ++node) element += " 10";
    return from_text(replaced(square2, "$Elements\n9\n", "$Elements\n10\n" + element + "\n"));
  };
  EXPECT_ERROR(with_element(7, 5), "typed.msh", "5-node pyramid (Gmsh type 7)");
  EXPECT_ERROR(with_element(19, 13), "13-node pyramid");
  EXPECT_ERROR(with_element(23, 15), "15-node triangle", "order 4");
  EXPECT_ERROR(with_element(100, 44), "44-node hexahedron", "order 4");
  EXPECT_ERROR(with_element(20, 9), "9-node triangle", "complete elements");
  EXPECT_ERROR(with_element(137, 16), "16-node tetrahedron", "complete elements");
  EXPECT_ERROR(with_element(111, 24), "24-node prism", "complete elements");
  EXPECT_ERROR(with_element(10, 9), "9-node quadrilateral", "order 2", "3-node triangle", "order 1");
  EXPECT_ERROR(from_text(square2.substr(0, square2.find("$Elements")) + "$Elements\n1\n1 1 0 10 30\n$EndElements\n"),
               "curves in 2D or 3D", "physical group");
  EXPECT_ERROR(from_text(replaced(square4, "4.1", "4")), "version 4 ", "4.1 or 2.2");
  const std::string split = "$PartitionedEntities\n2\n0\n0 0 1 0\n1 2 1 1 2 0 0 0 1 1 0 0 0\n$EndPartitionedEntities\n";
  EXPECT_ERROR(from_text(replaced(square4, "$Nodes", split + "$Nodes")), "only one of 2 partitions");
  EXPECT_ERROR(from_text(square2, "square.stl"), "'.stl'", "'.msh'");
  EXPECT_ERROR(read_mesh(sample("absent")), "absent.msh", "No such file");
}

TEST(ParallelGmsh, DoesNotTakeAFlatSideForTheDomainThatGmshLeftOut) {
  const auto with_volume = [](const std::string& groups) {
    return replaced(replaced(square4, "0 2 1 0\n", "0 2 1 1\n"), "$EndEntities",
                    "1 0 0 0 1 1 1 " + groups + " 1 1\n$EndEntities");
  };
  EXPECT_ERROR(from_text(with_volume("0")), "Put the volume in a physical group");
  expect_square(from_text(with_volume("1 7")));  // meshed in 2D on purpose
}

TEST(ParallelGmsh, ReadsTheExtensionsThatNameAVersion) {
  expect_square(from_text(square2, "typed.msh2"));
  expect_square(from_text(square4, "typed.msh41"));
}

TEST(ParallelGmsh, SaysWhereAFileIsWrong) {
  EXPECT_ERROR(from_text(""), "typed.msh", "no $MeshFormat");
  EXPECT_ERROR(from_text(replaced(square2, "20 1 0 0", "20 1,5 0 0")), "line 14", "a coordinate", "'1,5'");
  EXPECT_ERROR(from_text(replaced(square2, "20 1 0 0", "20 nan 0 0")), "line 14", "not finite");
  EXPECT_ERROR(from_text(replaced(square2, "20 1 0 0", "20 1 0 0 0")), "line 14", "end of the line");
  EXPECT_ERROR(from_text(replaced(square2, "$Nodes\n4", "$Nodes\n3")), "line 16", "$EndNodes");
  EXPECT_ERROR(from_text(replaced(square2, "$Nodes\n4", "$Nodes\n4000000000000")), "line 12", "cannot hold");
  EXPECT_ERROR(from_text(replaced(square2, "8 2 2 2", "8 2 2 1")), "cells 6 and 8 have the same vertices");
  EXPECT_ERROR(from_text(replaced(square2, "8 2 2 2", "8 777 2 2")), "line 27", "type 777");
  EXPECT_ERROR(from_text(replaced(square2, "\"left\"", "\"left")), "line 6", "quote");
  EXPECT_ERROR(from_text(replaced(square4, "2 1 2 2\n", "2 1 2 2000000000\n")), "cannot hold");
  EXPECT_ERROR(from_text(replaced(square4, "3 6 1 7", "3 7 1 7")), "7 elements were announced", "hold 6");
  EXPECT_ERROR(from_text(replaced(square4, "2 1 2 2\n", "2 9 2 2\n")), "entity 9");
  EXPECT_ERROR(from_text(replaced(square4, "7 10 40 30", "7 10 41 30")), "typed.msh", "cell 7 has vertex 41");
  EXPECT_ERROR(from_text(replaced(square4, "4 20 30", "4 20 40")), "group 2", "20, 40", "no cell");
}

TEST(Gmsh, RefusesEveryTruncatedFile) {
  for (const std::string& text :
       {square2, square4, read_text(sample("plate_v22_binary")), read_text(sample("plate_v41_binary"))}) {
    for (std::size_t length = 0; length + 1 < text.size(); length += 1 + text.size() / 100) {
      EXPECT_ERROR(from_text(text.substr(0, length)), "typed.msh") << length;
    }
  }
}

TEST(Gmsh, ReadsOrRefusesFilesWithDamagedBytes) {
  std::mt19937 random(3);
  testing::internal::CaptureStderr();
  for (const std::string& text :
       {square2, square4, read_text(sample("plate_v22_binary")), read_text(sample("plate_v41_binary"))}) {
    for (int trial = 0; trial < 100; ++trial) {
      std::string damaged = text;
      damaged[random() % text.size()] = "0179- \n\xff"[random() % 8];
      try {
        EXPECT_GT(volume(from_text(damaged)), 0);
      } catch (const std::runtime_error& error) {
        EXPECT_NE(std::string(error.what()).find("typed.msh"), std::string::npos);
      }
    }
  }
  testing::internal::GetCapturedStderr();
}

/// The unit square as a row of quadrilaterals, whose nodes count from 1 along the bottom and from 11 along the top.
std::string quadrilateral_row(int cells) {
  std::string text = fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n", 2 * cells + 2);
  for (int i = 0; i <= cells; ++i) text += fmt::format("{0} {2} 0 0\n{1} {2} 1 0\n", i + 1, i + 11, 1.0 * i / cells);
  text += fmt::format("$EndNodes\n$Elements\n{}\n", cells);
  for (int i = 1; i <= cells; ++i) text += fmt::format("{0} 3 0 {0} {1} {2} {3}\n", i, i + 1, i + 11, i + 10);
  return text + "$EndElements\n";
}

TEST(ParallelGmsh, JoinsPeriodicNodesUnlessToldNotTo) {
  const auto periodic = [](int cells, const std::string& link) {
    return quadrilateral_row(cells) + "$Periodic\n1\n1 2 4\n" + link + "$EndPeriodic\n";
  };
  for (const char* link : {"2\n4 1\n14 11\n", "Affine 1 0 0 1 0 1 0 0 0 0 1 0 0 0 0 1\n2\n4 1\n14 11\n",
                           "5\n4 1\n77 78\n2 99\n-1 3\n14 11\n"}) {
    const Mesh ring = from_text(periodic(3, link));
    EXPECT_EQ(ring.vertices().global_size(), 6) << link;
    EXPECT_EQ(count(ring.exterior_facets()), 6) << link;
  }
  EXPECT_EQ(count(from_text(periodic(2, "2\n3 1\n13 11\n")).exterior_facets()), 4);
  const std::string coarse = periodic(1, "2\n2 1\n12 11\n");
  EXPECT_ERROR(from_text(coarse), "typed.msh", "are both in cell", "read_mesh(file, {.periodic = false})");
  const ScratchDirectory directory;
  EXPECT_EQ(count(read_mesh(directory.write("open.msh", coarse), {.periodic = false}).exterior_facets()), 4);
  EXPECT_ERROR(from_text(periodic(3, "3\n4 1\n14 11\n")), "a node number", "$EndPeriodic");
  EXPECT_ERROR(from_text(periodic(3, "0\n")), "pairs no corners", "{.periodic = false}");
}

/// The nodes and elements of a text file of version 2.2, as words to edit.
struct EditedFile {
  using Record = std::vector<std::string>;

  explicit EditedFile(const std::filesystem::path& file) {
    std::istringstream lines(read_text(file));
    std::string line;
    for (const auto& [start, records] : {std::pair("$Nodes", &nodes), std::pair("$Elements", &elements)}) {
      while (std::getline(lines, line) && line != start) {
      }
      for (std::getline(lines, line); std::getline(lines, line) && !line.starts_with('$');) {
        std::istringstream words(line);
        records->emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
      }
    }
  }

  /// They follow its number, its type and a list of two tags.
  static std::span<std::string> nodes_of(Record& element) { return std::span(element).subspan(5); }

  std::string text() const {
    std::string all = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n";
    for (const auto& [name, records] : {std::pair("Nodes", &nodes), std::pair("Elements", &elements)}) {
      all += fmt::format("${}\n{}\n", name, records->size());
      for (const Record& record : *records) all += fmt::format("{}\n", fmt::join(record, " "));
      all += fmt::format("$End{}\n", name);
    }
    return all;
  }

  std::vector<Record> nodes, elements;
};

TEST(ParallelGmsh, ReadsCurvedCellsWithAnyNodeNumbersAndReportsAStrayNode) {
  const auto all_points = [](const Mesh& mesh) {
    const auto coordinates = mesh.coordinates().read();
    return world().sum(std::inner_product(coordinates.begin(), coordinates.end(), coordinates.begin(), 0.0));
  };
  std::mt19937 random(8);
  for (const char* name : {"written/plane_3_v2.msh", "written/surface_2_incomplete_v2.msh"}) {
    EditedFile file(data_file(name));
    std::ranges::shuffle(file.nodes, random);
    std::map<std::string, std::string> numbers;
    for (std::size_t i = 0; auto& node : file.nodes) node[0] = numbers[node[0]] = std::to_string(1000 + 7 * i++);
    for (auto& element : file.elements) {
      for (std::string& node : EditedFile::nodes_of(element)) node = numbers[node];
    }
    std::ranges::shuffle(file.nodes, random);
    EXPECT_NEAR(all_points(from_text(file.text())), all_points(read_mesh(data_file(name))), 1e-12);

    file.nodes.push_back({"5", "0", "0", "9"});
    expect_warning(file.text(), "node 5 is in no cell");
    file.nodes.back()[0] = "1007";
    EXPECT_ERROR(from_text(file.text()), "two different points", "1007");
    file.nodes.back()[0] = "-9223372036854775807";
    EXPECT_ERROR(from_text(file.text()), "is negative");
    file.nodes.pop_back();
    const std::string inner = file.elements.back().back(), cause = "node " + inner + ", which does not exist";
    std::erase_if(file.nodes, [&](const auto& node) { return node[0] == inner; });
    EXPECT_ERROR(from_text(file.text()), cause);
  }
}

TEST(ParallelGmsh, RefusesATangledCurvedCellByItsNumber) {
  EditedFile file(data_file("written/plane_3_v2.msh"));
  auto& cell = *std::ranges::find(file.elements, "21", [](const auto& element) { return element[1]; });
  (*std::ranges::find(file.nodes, cell.back(), [](const auto& node) { return node[0]; }))[2] = "3";
  const std::string cause = "cell " + cell[0] + " is tangled";
  EXPECT_ERROR(from_text(file.text()), cause);
}

TEST(ParallelGmsh, RefusesACornerThatIsPairedWithANodeOfAnEdge) {
  EditedFile file(data_file("written/plane_3_v2.msh"));
  const auto nodes = EditedFile::nodes_of(file.elements.back());
  EXPECT_ERROR(
      from_text(fmt::format("{}$Periodic\n1\n1 2 4\n1\n{} {}\n$EndPeriodic\n", file.text(), nodes[0], nodes[4])),
      "only one is a corner", ".periodic = false");
}

TEST(ParallelGmsh, TakesCellsThatRunEitherWayRound) {
  EditedFile file(sample("plate_v22_ascii"));
  std::mt19937 random(2);
  for (auto& element : file.elements) {
    if (random() % 2 == 0) std::ranges::reverse(EditedFile::nodes_of(element));
  }
  const Mesh mesh = from_text(file.text());
  const double size = 1.85608141439331;
  EXPECT_NEAR(assemble_scalar(Expr(1) * dx(mesh)), size, 1e-11);
  EXPECT_NEAR(assemble_scalar(dot(SpatialCoordinate(mesh), FacetNormal(mesh)) * ds), 2 * size, 1e-11);
}

}  // namespace
}  // namespace weft::test
