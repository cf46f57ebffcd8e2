#include "mesh/measures.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

#include <weft/io/read_mesh.hpp>

#include <algorithm>
#include <random>
#include <sstream>

namespace weft::test {
namespace {

std::filesystem::path xdmf_sample(const std::string& name) { return data_file("xdmf/" + name + ".xdmf"); }
std::filesystem::path xdmf_plate(const std::string& name) { return data_file("fem/meshes/plate_" + name + ".xdmf"); }

Mesh from_xdmf(const std::string& text, const ReadOptions& options = {}) {
  const ScratchDirectory directory;
  return read_mesh(directory.write("typed.xdmf", text), options);
}

/// A sample with the first `from` replaced.
std::string edited(const std::string& from, const std::string& to, const std::string& sample = "fenics") {
  std::string text = read_text(xdmf_sample(sample));
  return text.replace(text.find(from), from.size(), to);
}

std::string xdmf_of(const std::string& grids) { return "<Xdmf><Domain>" + grids + "</Domain></Xdmf>"; }

template <class T = double>
std::string data_item(const std::vector<T>& values) {
  std::ostringstream text;
  text.precision(17);
  text << "<DataItem Dimensions='" << values.size() << "'>";
  for (const T value : values) text << value << ' ';
  return text.str() + "</DataItem>";
}

std::string xdmf_grid(const std::string& type, const std::string& elements, const std::string& axes,
                      const std::string& points, const std::string& tags = "") {
  return "<Grid><Topology Type='" + type + "'>" + elements + "</Topology><Geometry Type='" + axes + "'>" + points +
         "</Geometry>" + (tags.empty() ? "" : "<Attribute Name='tags' Center='Cell'>" + tags + "</Attribute>") +
         "</Grid>";
}

/// The two triangles of every sample.
void expect_trapezium(const Mesh& mesh) {
  EXPECT_EQ(mesh.geometric_dimension(), 2);
  EXPECT_EQ(mesh.cell_tags().size(), 2U);
  EXPECT_EQ(mesh.facet_tags().size(), 2U);
  EXPECT_NEAR(volume(mesh, 1), 3, 1e-14);
  EXPECT_NEAR(volume(mesh, 2), 1, 1e-14);
  EXPECT_NEAR(test::area(mesh, mesh.exterior_facets(5)), 2, 1e-14);
  EXPECT_NEAR(test::area(mesh, mesh.exterior_facets(6)), 3, 1e-14);
}

TEST(ParallelXdmf, ReadsThePlateHoweverItWasSaved) {
  for (const Mesh& mesh :
       {read_mesh(xdmf_plate("dolfinx")), read_mesh(xdmf_plate("onegrid_mixed")),
        read_mesh(xdmf_plate("onegrid_cells"), {.tag_files = {xdmf_plate("onegrid_facets")}}),
        read_mesh(xdmf_plate("dolfinx"), {.tag_files = {xdmf_plate("onegrid_facets")}, .facet_tags = "tags"})}) {
    EXPECT_EQ(mesh.vertices().global_size(), 192);
    EXPECT_EQ(cell_count(mesh), 323);
    EXPECT_NEAR(volume(mesh, 1), 1.05608141439332, 1e-11);
    EXPECT_NEAR(volume(mesh, 2), 0.8, 1e-11);
    const std::array counts{8, 8, 17, 17, 11, 2 * 8};
    const std::array lengths{1.0, 1.0, 2.0, 2.0, 1.36358557511252, 2.0};
    for (int i = 0; i < 6; ++i) {
      EXPECT_EQ(count(mesh.facets(11 + i)), counts[i]);
      EXPECT_NEAR(test::area(mesh, mesh.facets(11 + i)), lengths[i], 1e-11);
    }
  }
  EXPECT_ERROR(read_mesh(xdmf_plate("onegrid_facets")), "curves in 2D", ".tag_files");
}

TEST(ParallelXdmf, ReadsEachWritersLayout) {
  for (const char* name : {"fenics", "meshio", "vtk", "references"}) {
    SCOPED_TRACE(name);
    expect_trapezium(read_mesh(xdmf_sample(name)));
  }
  const Mesh named = read_mesh(xdmf_sample("references"));
  EXPECT_NEAR(volume(named, "steel"), 3, 1e-14);
  EXPECT_NEAR(test::area(named, named.facets("a & b")), 2, 1e-14);
  EXPECT_ERROR(named.facets("tip"), "no facet tag");
  expect_trapezium(
      from_xdmf(xdmf_of("<xi:include href='" + xdmf_sample("vtk").string() + "' xpointer='xpointer(//Grid)'/>")));
}

TEST(ParallelXdmf, ReadsFilesAsEditorsSaveThem) {
  std::string text = "\xEF\xBB\xBF";
  for (const char c : read_text(xdmf_sample("fenics"))) text += c == '\n' ? "\r\n\r\n" : std::string{c};
  const ScratchDirectory directory;
  expect_trapezium(read_mesh(directory.write("TYPED.XMF", text)));
  expect_trapezium(from_xdmf(edited("TopologyType=\"Triangle\"", "topologytype=' TRIANGLE '")));
}

TEST(Xdmf, ReadsShuffledMeshesWithFacetsOnPointsOfTheirOwn) {
  const std::array types{"Polyvertex", "Polyline", "Triangle", "Tetrahedron"};
  std::mt19937 random(5);
  for (const Mesh& original : unit_meshes()) {
    const int dim = original.dimension();
    const MeshArrays arrays = original.slice();
    const auto row = [&](std::int64_t number) {
      return std::ranges::find(arrays.vertex_numbers, number) - arrays.vertex_numbers.begin();
    };
    std::vector<std::int64_t> cells, facets, tags;
    std::vector<double> facet_points;
    std::ranges::transform(arrays.cells[0].vertices, std::back_inserter(cells), row);
    for (auto cell = cells.begin(); cell != cells.end(); cell += dim + 1) std::shuffle(cell, cell + dim + 1, random);
    for (const TaggedFacets& group : arrays.facet_groups) {
      tags.insert(tags.end(), group.vertices.size() / dim, -group.number);
      for (const std::int64_t number : group.vertices) {
        facets.push_back(std::ssize(facets));
        std::copy_n(&arrays.coordinates[row(number) * dim], dim, std::back_inserter(facet_points));
      }
    }
    const std::string axes("XYZ", dim);
    const Mesh mesh =
        from_xdmf(xdmf_of(xdmf_grid(types[dim - 1], data_item(facets), axes, data_item(facet_points), data_item(tags)) +
                          xdmf_grid(types[dim], data_item(cells), axes, data_item(arrays.coordinates))));
    EXPECT_NEAR(volume(mesh), 1, 1e-13);
    for (int side = 1; side <= 2 * dim; ++side) EXPECT_NEAR(test::area(mesh, mesh.exterior_facets(-side)), 1, 1e-13);

    std::vector<double> tangled = arrays.coordinates;
    *std::ranges::find_if(tangled, [](double x) { return x > 0 && x < 1; }) = 7.3;
    EXPECT_ERROR(from_xdmf(xdmf_of(xdmf_grid(types[dim], data_item(cells), axes, data_item(tangled)))), "tangled")
        << dim;
  }
}

TEST(ParallelXdmf, FindsTaggedCellsOfSeveralShapesByTheirCorners) {
  const std::string points = data_item({0, 0, 1, 0, 1, 1, 0, 1, 3, 0});
  const Mesh mesh = from_xdmf(xdmf_of(xdmf_grid("Mixed", data_item({5, 0, 1, 2, 3, 4, 1, 4, 2}), "XY", points) +
                                      xdmf_grid("Mixed", data_item({4, 4, 2, 1, 2, 2, 0, 3, 3, 4, 2, 1, 0, 3}), "XY",
                                                "<DataItem Reference='//Geometry/DataItem'/>", data_item({7, 9, 8}))));
  for (int block = 0; block < 2; ++block) {
    const int tag = mesh.blocks()[block].type == CellType::triangle ? 7 : 8;
    EXPECT_EQ(mesh.cells(tag)[block].global_size(), 1);
    EXPECT_EQ(mesh.cells(tag)[1 - block].global_size(), 0);
  }
  EXPECT_EQ(count(mesh.exterior_facets(9)), 1);
}

TEST(ParallelXdmf, SaysHowToChoose) {
  const std::string two_meshes =
      xdmf_of(xdmf_grid("Polyline", data_item({0, 1}), "X", data_item({0, 2}), data_item({1})) +
              xdmf_grid("Polyline", data_item({0, 1}), "X", data_item({0, 3}), data_item({2})));
  EXPECT_ERROR(from_xdmf(two_meshes), "typed.xdmf", "several meshes", "\"#2\"", ".grid = \"#1\"");
  EXPECT_NEAR(volume(from_xdmf(two_meshes, {.grid = "#2"}), 2), 3, 1e-14);
  EXPECT_ERROR(from_xdmf(two_meshes, {.grid = "mesh"}), "no grid \"mesh\"", "\"#1\", \"#2\"");
  const std::string two_parts = xdmf_of(
      xdmf_grid("Polyline", data_item({0, 1}), "X", data_item({0, 2, 3})) +
      xdmf_grid("Polyline", data_item({1, 2}), "X", "<DataItem Reference='//Geometry/DataItem'/>", data_item({0.5})));
  EXPECT_ERROR(from_xdmf(two_parts), "several meshes");

  const std::string two_arrays = edited("gmsh:geometrical", "part", "meshio");
  EXPECT_ERROR(from_xdmf(two_arrays), "\"gmsh:physical\"", "\"part\"", ".cell_tags = ");
  EXPECT_ERROR(from_xdmf(two_arrays, {.cell_tags = "part"}), ".facet_tags = ");
  const Mesh chosen = from_xdmf(two_arrays, {.cell_tags = "part", .facet_tags = ""});
  EXPECT_NEAR(volume(chosen, 1), 4, 1e-14);
  EXPECT_TRUE(chosen.facet_tags().empty());
  EXPECT_ERROR(from_xdmf(two_arrays, {.cell_tags = "parts"}), "\"parts\"", "\"part\"");
  EXPECT_ERROR(from_xdmf(two_arrays, {.cell_tags = "quality"}), "element 3 the value 0.25");

  expect_trapezium(read_mesh(xdmf_sample("fenics"), {.grid = "mesh", .cell_tags = "regions", .facet_tags = "f"}));
  EXPECT_NEAR(volume(read_mesh(xdmf_sample("fenics"), {.cell_tags = "u"}), 7), 4, 1e-14);
  EXPECT_ERROR(read_mesh(data_file("fem/meshes/plate.msh"), {.grid = "mesh"}), "only XDMF files");
}

TEST(ParallelXdmf, SaysWhereAFileIsWrong) {
  EXPECT_ERROR(from_xdmf("<VTKFile/>"), "typed.xdmf", "line 1", "<VTKFile>");
  EXPECT_ERROR(from_xdmf(edited("0 1\n2 3", "0 1\n2,5 3")), "line 14", "\"2,5\"");
  EXPECT_ERROR(from_xdmf(edited("0 1\n2 3", "0 1\nnan 3")), "line 10", "point 3", "not finite");
  EXPECT_ERROR(from_xdmf(edited("0 1\n2 3", "3 1\n2 3")), "tangled", "cells 0 and 1");
  EXPECT_ERROR(from_xdmf(edited("0 1\n2 3", "4 6\n2 3")), "cell 1 is degenerate");
  EXPECT_ERROR(from_xdmf(edited("\"4 2\"", "\"4000000000000 2\"")), "line 11", "holds 8 numbers");
  EXPECT_ERROR(from_xdmf(edited("\"4 2\"", "\"2 4\"")), "line 11", "each point takes 2");
  EXPECT_ERROR(from_xdmf(edited("\"4 2\"", "\"-4 -2\"")), "line 11", "not negative");
  EXPECT_ERROR(from_xdmf(edited("Elements=\"2\"", "Elements=\"3\"")), "line 6", "3 elements are announced");
  EXPECT_ERROR(from_xdmf(edited("0 2 3<", "0 2 4<")), "line 6", "element 1 has node 4");
  EXPECT_ERROR(from_xdmf(edited("0 2 3<", "0 2 2.5<")), "line 6", "element 1 holds 2.5");
  EXPECT_ERROR(from_xdmf(edited("3 2 0 1 3 0", "3 2 0 1 3 2")), "line 18", "element 1 is no cell");
  EXPECT_ERROR(from_xdmf(edited("0 1 0 3 1 3", "2 1 0 3 1 3")), "group 5", "no cell");
  EXPECT_ERROR(from_xdmf(edited("\"2 1\" Format=\"XML\">2 1", "\"1\">2")), "line 22", "1 values for 2 elements");
  EXPECT_ERROR(from_xdmf(edited("Grid/Geometry<", "Grid[3]/Geometry<")), "line 30", "circle");
  EXPECT_ERROR(from_xdmf(edited("Grid/Geometry)", "Grid/Points)")), "line 21", "no element");
  EXPECT_ERROR(from_xdmf(edited("Grid/Geometry)", "Grid/[)")), "line 21", "no XPath");
  EXPECT_ERROR(from_xdmf(edited("2 2 2 4", "6 2 2 4", "references")), "ends within element 4");
  EXPECT_ERROR(from_xdmf(edited("\"4\">", "\"&Points;\">", "references")), "entities");
  EXPECT_ERROR(read_mesh(xdmf_sample("fenics"), {.tag_files = {xdmf_plate("onegrid_facets")}, .facet_tags = "tags"}),
               "plate_onegrid_facets.xdmf', line 1", "where the mesh has 0 points");
  EXPECT_ERROR(read_mesh(xdmf_sample("fenics"), {.tag_files = {"absent.xdmf"}}), "absent.xdmf", "No such file");
}

TEST(ParallelXdmf, ChecksHdf5ArraysBeforeReadingThem) {
  const auto with_points = [](const std::string& array, const std::string& extents = "4 2") {
    return from_xdmf(edited("\"4 2\" Format=\"XML\">0 0\n2 0\n0 1\n2 3",
                            "'" + extents + "' Format='HDF'>\n" + data_file("xdmf/" + array).string() + "\n"));
  };
  expect_trapezium(with_points("arrays.h5:/a:b"));
  expect_trapezium(with_points("arrays.h5:a:b", "8"));
  EXPECT_ERROR(with_points("arrays.h5:/a:b", "5 2"), "line 11", "arrays.h5", "'5 2', but the array '4 2'");
  EXPECT_ERROR(with_points("arrays.h5:/huge", "100000000000 2"), "/huge", "cannot hold");
  EXPECT_ERROR(with_points("arrays.h5:/unwritten"), "not written in full");
  EXPECT_ERROR(with_points("arrays.h5:/half"), "not written in full");
  EXPECT_ERROR(with_points("arrays.h5:/text"), "neither integers nor reals");
  EXPECT_ERROR(with_points("arrays.h5:/absent"), "/absent", "arrays.h5");
  EXPECT_ERROR(with_points("absent.h5:/points"), "absent.h5", "no such file");
  EXPECT_ERROR(with_points("vtk.xdmf:/points"), "not an HDF5 file");

  const ScratchDirectory directory;
  directory.write("plate_dolfinx.h5", read_text(xdmf_plate("dolfinx").replace_extension(".h5")).substr(0, 20000));
  EXPECT_ERROR(read_mesh(directory.write("cut.xdmf", read_text(xdmf_plate("dolfinx")))), "plate_dolfinx.h5",
               "truncated");
}

TEST(ParallelXdmf, RefusesOtherCellsByName) {
  const std::string points = data_item({0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1, 0});
  const auto with_cells = [&](const char* type, const std::vector<double>& nodes) {
    return from_xdmf(xdmf_of(xdmf_grid(type, data_item(nodes), "XYZ", points)));
  };
  EXPECT_ERROR(with_cells("Pyramid", {0, 1, 3, 2, 0}), "5-node pyramid (XDMF type Pyramid)");
  EXPECT_ERROR(with_cells("Hexahedron_24", {}), "'Hexahedron_24' is not supported");
  EXPECT_ERROR(with_cells("Mixed", {4, 0, 1, 3, 36, 0, 1, 2, 3, 0, 1}), "6-node triangle", "order 2", "order 1");
  EXPECT_ERROR(with_cells("Mixed", {2, 3, 0, 1, 2}), "type 2 with 3 nodes");
  EXPECT_ERROR(with_cells("3DCoRectMesh", {}), "'3DCoRectMesh' is not supported");
  EXPECT_ERROR(with_cells("Triangle", {}), "no cells");
}

TEST(Xdmf, RefusesEveryTruncatedFile) {
  const std::string text = read_text(xdmf_sample("fenics"));
  for (std::size_t length = 0; length + 1 < text.size(); length += 7) {
    EXPECT_ERROR(from_xdmf(text.substr(0, length)), "typed.xdmf", "line") << length;
  }
}

}  // namespace
}  // namespace weft::test
