#include <weft/io/vtk/series.hpp>

#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/io/vtk/xml.hpp>

#include <pugixml.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <sstream>

namespace weft::io {
namespace {

constexpr std::string_view step_prefix = "step_", index_footer = "</Collection>\n</VTKFile>\n";

// Writing the whole index for each step would take quadratic time. A longer one gets as many blanks again, for the
// next.
constexpr std::size_t max_rewritten_bytes = 4096;

std::int64_t step_number(const std::filesystem::path& file) {
  const std::string name = file.filename();
  std::int64_t number = -1;
  if (!name.starts_with(step_prefix)) return number;
  const char* rest = std::from_chars(name.data() + step_prefix.size(), name.data() + name.size(), number).ptr;
  const std::string_view ending = rest;
  const bool is_ours =
      ending == ".vtu" || ending == ".pvtu" || (ending.starts_with("_piece") && ending.ends_with(".vtu"));
  return is_ours ? number : -1;
}

}  // namespace

Series::Series(std::filesystem::path index, bool append) : index_(std::move(index)) {
  xml_quoted(folder().filename());
  if (append && std::filesystem::exists(index_)) steps_ = read_steps(index_);
  runs_backwards_ =
      steps_.size() > 1 && std::ranges::adjacent_find(steps_, std::less_equal(), &Step::time) == steps_.end();
}

std::vector<Series::Step> Series::read_steps(const std::filesystem::path& index) {
  pugi::xml_document document;
  if (const auto parsed = document.load_file(index.c_str()); !parsed) {
    fail("cannot continue '{}': {} at byte {}", index.string(), parsed.description(), parsed.offset);
  }
  const pugi::xml_node collection = document.child("VTKFile").child("Collection");
  if (!collection) fail("cannot continue '{}': it is not a VTK collection", index.string());
  std::vector<Step> steps;
  for (const pugi::xml_node entry : collection.children("DataSet")) {
    const std::string_view text = entry.attribute("timestep").value();
    double time = 0;
    if (const auto [end, error] = std::from_chars(text.begin(), text.end(), time);
        error != std::errc() || end != text.end() || !std::isfinite(time)) {
      fail("cannot continue '{}': step {} has the time '{}'", index.string(), steps.size(), text);
    }
    std::ostringstream xml;
    entry.print(xml, "  ", pugi::format_default, pugi::encoding_utf8, 1);
    steps.push_back({time, step_number(entry.attribute("file").value()), xml.str()});
  }
  return steps;
}

// Not the bare stem, which is often the name of the program.
std::filesystem::path Series::folder() const { return index_.parent_path() / index_.stem() += "_vtu"; }

double Series::default_time() const {
  if (steps_.empty()) return 0;
  const auto [earliest, latest] = std::ranges::minmax_element(steps_, {}, &Step::time);
  return runs_backwards_ ? std::ceil(earliest->time) - 1 : std::floor(latest->time) + 1;
}

bool Series::supersedes(double time, const Step& step) const {
  if (has_made_room_) return false;
  const double rounding = 1e-12 * std::abs(time);  // a restarted run may reach a time by other sums
  return (runs_backwards_ ? time - step.time : step.time - time) >= -rounding;
}

std::int64_t Series::next_number(double time) const {
  std::int64_t number = 0;
  for (const Step& step : steps_) {
    if (!supersedes(time, step)) number = std::max(number, step.number + 1);
  }
  return number;
}

std::filesystem::path Series::next_step(double time) const {
  if (has_made_room_ && std::ranges::find(steps_, time, &Step::time) != steps_.end()) {
    fail("'{}' already has a step at time {}; give all of a step's functions to one call", index_.string(), time);
  }
  return folder() / fmt::format("{}{:06}", step_prefix, next_number(time));
}

void Series::make_room(double time) {
  if (has_made_room_) return;
  std::vector<Step> kept;
  std::ranges::remove_copy_if(steps_, std::back_inserter(kept), [&](const Step& s) { return supersedes(time, s); });
  steps_ = std::move(kept);
  publish();
  has_made_room_ = true;
  const std::int64_t first_stale = next_number(time);
  for (const auto& entry : std::filesystem::directory_iterator(folder())) {
    if (step_number(entry.path()) >= first_stale) std::filesystem::remove(entry.path());
  }
}

void Series::add(double time, const std::filesystem::path& file) {
  const std::string name = xml_quoted(folder().filename() / file.filename());
  steps_.push_back({time, step_number(file), fmt::format("  <DataSet timestep=\"{}\" file={} />\n", time, name)});
  try {
    if (!fill_blank(steps_.back().xml)) publish();
  } catch (const Error&) {
    steps_.pop_back();  // so that the step can be tried again
    throw;
  }
}

void Series::publish() {
  std::string xml = vtk_preamble("Collection");
  for (const Step& step : steps_) xml += step.xml;
  const std::size_t blanks = xml.size() > max_rewritten_bytes ? xml.size() : 0;
  blank_start_ = blank_end_ = 0;
  Draft(index_, [&](std::ostream& file) { file << xml << std::string(blanks, ' ') << index_footer; }).publish();
  blank_start_ = xml.size();
  blank_end_ = xml.size() + blanks;
}

bool Series::fill_blank(const std::string& xml) {
  const std::size_t left_in_sector = sector_bytes - blank_start_ % sector_bytes;
  const std::size_t start = blank_start_ + (xml.size() > left_in_sector ? left_in_sector : 0);
  if (xml.size() > sector_bytes || start + xml.size() > blank_end_) return false;
  blank_start_ = start + xml.size();
  return overwrite_in_sector(index_, blank_end_ + index_footer.size(), start, xml);
}

}  // namespace weft::io
