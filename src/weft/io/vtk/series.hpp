#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace weft::io {

/// A .pvd file, which lists steps by time, and the names of their files in a folder beside it. Nothing here
/// communicates: one rank keeps the series.
class Series {
 public:
  /// With `append`, takes over the steps that `index` lists, if it exists. Changes no file.
  Series(std::filesystem::path index, bool append);

  /// The time of a step that is given none: the next whole number, in the direction of the series.
  double default_time() const;

  /// Where a step at `time` goes, without an extension. Throws if this series has been given that time before.
  std::filesystem::path next_step(double time) const;

  /// Takes the steps of an earlier run that a step at `time` supersedes off the list, and then deletes their files.
  /// Only a run's first step supersedes any.
  void make_room(double time);

  /// Lists a complete step.
  void add(double time, const std::filesystem::path& file);

 private:
  struct Step {
    double time;
    std::int64_t number;  // in its file's name, or -1 if the name is not one of ours
    std::string xml;
  };

  static std::vector<Step> read_steps(const std::filesystem::path& index);
  std::filesystem::path folder() const;
  bool supersedes(double time, const Step& step) const;
  std::int64_t next_number(double time) const;
  void publish();
  bool fill_blank(const std::string& xml);

  std::filesystem::path index_;
  std::vector<Step> steps_;
  bool runs_backwards_ = false;  // each step of the earlier run came before the one listed above it
  bool has_made_room_ = false;
  std::size_t blank_start_ = 0, blank_end_ = 0;  // in the index, between its last step and its end
};

}  // namespace weft::io
