#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/streams.hpp"
#include "voxql/error.hpp"

namespace voxql::cli {
namespace {

CLI::Option* addValue(CLI::App& app, const std::string& name, const std::string& help, const ValueReader& read,
                      Presence presence) {
  const auto readAll = [name, read](const CLI::results_t& values) {
    for (const std::string& value : values) {
      try {
        read(value);
      } catch (const Error& error) {
        throw CLI::ValidationError(name, error.what());
      }
    }
    return true;
  };
  // As in most programs, the last of a repeated option wins, so a script's caller can override its choices.
  const bool several = presence == Presence::repeatable || presence == Presence::oneOrMore;
  return app.add_option(name, CLI::callback_t(readAll), help)
      ->multi_option_policy(several ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast)
      ->required(presence == Presence::required || presence == Presence::oneOrMore);
}

void requireOptionsApply(const CLI::App& main, const CLI::App& chosen) {
  for (const CLI::Option* option : main.get_options()) {
    if (option->count() == 0) continue;
    if (option->get_positional()) throw CLI::ExtrasError(option->results());
    if (chosen.get_option_no_throw(option->get_name()) == nullptr) {
      throw CLI::ValidationError(fmt::format("{} is not an option of {}", option->get_name(), chosen.get_name()));
    }
  }
}

Action printing(std::string text) {
  return [text = std::move(text)] {
    writeStandardOutput(text);
    return 0;
  };
}

}  // namespace

void Command::flag(const std::string& name, const std::string& help, bool& given) {
  flag(name, help, [&given] { given = true; });
}

void Command::flag(const std::string& name, const std::string& help, const std::function<void()>& whenGiven) {
  app_->add_flag_callback(name, whenGiven, help);
}

void Command::textFlag(const std::string& name, const std::string& help, const std::function<std::string()>& text) {
  flag(name, help, [text] { throw CLI::CallForVersion(text(), 0); });
}

void Command::ignoredFlag(const std::string& name) { app_->add_flag(name)->group(""); }

void Command::option(const std::string& name, const std::string& valueName, const std::string& help,
                     const ValueReader& read, Presence presence) {
  const auto readValue = [valueName, read](const std::string& value) {
    // CLI11 would take the next option for the value that was left out.
    if (value.empty() || value.starts_with("--")) throw Error(fmt::format("{} is missing", valueName));
    read(value);
  };
  addValue(*app_, name, help, readValue, presence)->type_name(valueName);
}

void Command::argument(const std::string& name, const std::string& help, const ValueReader& read, Presence presence) {
  CLI::Option* const argument = addValue(*app_, name, help, read, presence);
  if (presence == Presence::repeatable || presence == Presence::oneOrMore) {
    argument->expected(1, -1)->allow_extra_args();
  }
}

CommandLine::CommandLine(const std::string& program, const std::string& description, Action mainAction)
    : app_(std::make_unique<CLI::App>(description, program)) {
  actions_[app_.get()] = std::move(mainAction);
  app_->require_subcommand(0, 1);
  app_->get_formatter()->label("SUBCOMMAND", "COMMAND");
  app_->set_help_flag("-h,--help", "Show this help");
}

CommandLine::~CommandLine() = default;

Command CommandLine::main() { return Command(*app_); }

Command CommandLine::add(const std::string& name, const std::string& description, Action action) {
  CLI::App* const command = app_->add_subcommand(name, description)->group("Commands");
  actions_[command] = std::move(action);
  return Command(*command);
}

Action CommandLine::parse(const std::vector<std::string>& arguments) {
  const CLI::App* chosen = app_.get();
  try {
    app_->parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    for (const CLI::App* command : app_->get_subcommands()) {
      requireOptionsApply(*app_, *command);
      chosen = command;
    }
  } catch (const CLI::CallForHelp&) {
    return printing(app_->help());
  } catch (const CLI::CallForVersion& text) {
    return printing(text.what());
  } catch (const CLI::ParseError& misuse) {
    std::string words = app_->get_name();
    for (const CLI::App* command : app_->get_subcommands()) words += " " + command->get_name();
    throw Error(misuse.what(), {}, fmt::format("`{} --help` lists the options.", words));
  }
  return actions_.at(chosen);
}

}  // namespace voxql::cli
