#include "traces/input_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/text/csv_splitter.h"
#include "traces/text/decoder.h"
#include "traces/text/table_reader.h"
#include "traces/zip_archive.h"

namespace ampflow::traces {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNotTables = "are not tables that ampflow reads";
constexpr const char* kEmpty = "have no rows";

// Scripts and notes list column names too, and so could pass for headers.
bool is_named_as_other(const fs::path& path) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {".sql", ".bteq", ".btq", ".sh", ".md", ".toml", ".yaml", ".json", ".html", ".aft"});
  const std::string name = path.filename().string();
  return name.starts_with('.') || name.starts_with("~$") ||
         std::ranges::count(kEndings, lower_case(path.extension().string())) > 0;
}

// Those of a replay's results that would pass for tables of a log.
bool is_result(const fs::path& file, const std::set<fs::path>& files) {
  constexpr auto kNames = std::to_array<std::string_view>({"requests.csv", "sawt.csv", "spma.csv"});
  return std::ranges::count(kNames, file.filename().string()) > 0 &&
         files.contains(file.parent_path() / "summary.json") &&
         files.contains(file.parent_path() / "report.html");
}

// As all parts but the first do, when an export has been split.
bool begins_with_rows(std::string_view head) {
  const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
  return std::ranges::any_of(kSeparators, [&](char separator) {
    constexpr std::size_t kFieldsMin = 4;
    const std::vector<std::string> split = split_fields(line, separator);
    const std::vector<std::string_view> fields(split.begin(), split.end());
    return fields.size() >= kFieldsMin && looks_like_data(fields);
  });
}

[[noreturn]] void refuse_unknown(const std::string& file, std::string_view head) {
  if (trimmed(head).empty())
    throw InputError({.where = file, .what = "the file is empty", .fix = "export it again"});
  if (head.starts_with("Obj\x01") || head.starts_with("PAR1") || head.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError(
        {.where = file, .what = "this is an Avro, Parquet or Excel file", .fix = "convert it to CSV UTF-8"});
  }
  if (head.starts_with("BZh") || head.starts_with("\3757zXZ") || head.starts_with("7z\xBC\xAF")) {
    throw InputError({.where = file,
                      .what = "this is packed with bzip2, xz or 7-Zip",
                      .fix = "unpack it; gzip, zstd and zip are read as they are"});
  }
  if (head.find('\0') != std::string_view::npos) {
    throw InputError({.where = file,
                      .what = "this is not UTF-8 text",
                      .fix = "save it as CSV UTF-8, or name its encoding: --encoding utf-16le"});
  }
  throw InputError(
      {.where = file + ", line 1",
       .what = "found no header of a DBQL export or a trace",
       .fix = "start with a row of column names, separated by commas, semicolons, tabs or |, or with dashes "
              "under them: StartTime, FirstRespTime, NumOfActiveAMPs and AMPCPUTime for DBQL, or request and "
              "at_s for a trace. `ampflow export-sql` prints a script that writes such files"});
}

}  // namespace

void InputTables::add_folder(const std::string& path) {
  std::error_code error;
  const std::set<fs::path> files(fs::directory_iterator(path, error), fs::directory_iterator());
  if (error) {
    throw InputError(
        {.where = printable(path), .what = "cannot read it: " + error.message(), .fix = "check the path"});
  }
  const auto add = [&](const fs::path& file) {
    add_bytes(file, open_file(file, options_.progress), Origin::kFound);
  };
  const std::size_t with_requests_before = with_requests_;
  std::vector<fs::path> results;
  for (const fs::path& file : files) {
    if (fs::is_directory(file, error)) {
      pass_over("are folders within a folder", file.filename());
    } else if (is_named_as_other(file) || fs::is_other(file, error)) {
      pass_over(kNotTables, file.filename());
    } else if (is_result(file, files)) {
      results.push_back(file);
    } else {
      add(file);
    }
  }
  if (with_requests_ == with_requests_before) {
    std::ranges::for_each(results, add);
  } else {
    for (const fs::path& file : results) pass_over("are the results of a replay", file.filename());
  }
}

void InputTables::add_file(const std::string& path, std::unique_ptr<ByteStream> bytes, bool alone) {
  add_bytes(path, std::move(bytes), alone ? Origin::kAlone : Origin::kNamed);
}

void InputTables::add_bytes(const std::string& path, std::unique_ptr<ByteStream> bytes, Origin origin) {
  const std::string name = fs::path(path).filename();
  if (!is_zip(bytes->peek())) return add_table(name, unpacked(std::move(bytes)), origin);
  const auto add_member = [&](const std::string& member, std::unique_ptr<ByteStream> member_bytes) {
    if (is_named_as_other(member)) return pass_over(kNotTables, member);
    add_table(member, unpacked(std::move(member_bytes)), Origin::kFound);
  };
  if (read_zip(path, options_.progress, add_member)) return;
  if (origin == Origin::kFound) return pass_over("are workbooks, and not CSV", name);
  throw InputError({.where = bytes->name(),
                    .what = "this is a workbook, such as Excel saves",
                    .fix = "export the rows as CSV UTF-8"});
}

void InputTables::add_table(const std::string& name, std::unique_ptr<ByteStream> bytes, Origin origin) {
  const std::unique_ptr<ByteStream> text = decoded(std::move(bytes), options_.encoding);
  const std::string_view head = text->peek();
  const std::optional<Header> header = find_header(text->name(), head, schemas_);
  if (!header) {
    if (origin != Origin::kAlone && trimmed(head).empty()) return pass_over(kEmpty, name);
    if (origin == Origin::kFound && !begins_with_rows(head)) return pass_over(kNotTables, name);
    refuse_unknown(text->name(), head);
  }
  const std::vector<std::string_view> missing = header->missing_columns();
  if (origin == Origin::kFound && !missing.empty() && !is_nearly_vital(*header))
    return pass_over(fmt::format("have no column {}", missing.front()), name);
  header->require_columns();
  try {
    take_(*text, *header);
    if (header->schema.data() == schemas_[0].data() || header->schema.data() == vital().data())
      ++with_requests_;
  } catch (const NoRows&) {
    if (origin == Origin::kAlone) throw;
    pass_over(kEmpty, name);
  }
}

bool InputTables::is_nearly_vital(const Header& header) const {
  return header.schema.data() == vital().data() &&
         2 * std::ssize(header.missing_columns()) <= std::ranges::count(vital(), true, &Column::required);
}

std::vector<std::string> InputTables::notes() const {
  constexpr std::size_t kNamedMax = 8;
  std::vector<std::string> notes;
  for (const auto& [why, names] : passed_over_) {
    std::string& note = notes.emplace_back(fmt::format("Files passed over because they {}:", why));
    for (std::size_t index = 0; index < std::min(names.size(), kNamedMax); ++index)
      note += fmt::format("{} {}", index == 0 ? "" : ",", excerpt(names[index]));
    note += names.size() > kNamedMax ? fmt::format(" and {} more.", names.size() - kNamedMax) : ".";
  }
  return notes;
}

}  // namespace ampflow::traces
