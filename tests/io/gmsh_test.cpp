#include "mesh/measures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

#include <weft/io/read_mesh.hpp>

#include <algorithm>
#include <random>

namespace weft::test {
namespace {

std::filesystem::path sample(const std::string& name) { return data_file("fem/meshes/" + name + ".msh"); }

Mesh from_text(const std::string& text, const std::string& name = "typed.msh") {
  const ScratchDirectory directory;
  return read_mesh(directory.write(name, text));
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

TEST(ParallelGmsh, ReadsTheFilesOfOtherProjects) {
  const std::filesystem::path folder = source_directory() / "../shared/reference/public_meshes";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";

  const Mesh clockwise = read_mesh(folder / "petsc_square_bin_physnames.msh");
  EXPECT_NEAR(volume(clockwise, "interior"), 1, 1e-12);
  expect_facets(clockwise, 5, "bottom", 10, 1);
  EXPECT_ERROR(clockwise.facets("botom"), "5 (\"bottom\")");
  EXPECT_ERROR(clockwise.facets(9), "a tag of cells");

  const Mesh cut = read_mesh(folder / "firedrake_square_with_embedded_line.msh");
  EXPECT_ERROR(cut.exterior_facets(5), "10 interior facets");
  EXPECT_NEAR(area(cut, cut.exterior_facets()), 4, 1e-12);

  const Mesh rogue = read_mesh(folder / "firedrake_broken_rogue_point.msh");
  EXPECT_EQ(rogue.vertices().global_size(), 5);
  EXPECT_NEAR(volume(rogue), 0.25, 1e-12);

  const Mesh wire = read_mesh(folder / "meshio_insulated-4.1.msh");
  EXPECT_NEAR(volume(wire, "wire"), 12.202099292274001, 1e-10);
  expect_facets(wire, 3, "convection", 21, 18.779325538197973);
}

}  // namespace
}  // namespace weft::test
