#pragma once
#include <array>
#include <string_view>

#include "tests/fuzz/case.h"

// The ways into ampflow's parsers, for libFuzzer and for the mutation test alike. Each reads a case as a
// command would, and checks what it gets.
namespace ampflow::fuzz {

void read_tables(Case& given);
void read_binary_trace(Case& given);
void read_settings(Case& given);
void read_questions(Case& given);

struct Target {
  std::string_view name;  // and that of its folder in seeds/
  void (*read)(Case&);

  // False if the bytes are refused with a sound InputError. Any exception that it throws is a fault.
  [[nodiscard]] bool accepts(std::string_view bytes) const;
};

inline constexpr auto kTargets = std::to_array<Target>({{"exports", read_tables},
                                                        {"trace_csv", read_tables},
                                                        {"aft", read_binary_trace},
                                                        {"settings", read_settings},
                                                        {"goals", read_questions}});

// Whether a setting might, so that no mutation opens a file outside its case.
bool names_a_file(std::string_view text);
// Throws std::logic_error unless `text` is UTF-8 that cannot steer a terminal.
void check_printable(std::string_view text);

}  // namespace ampflow::fuzz
