#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace voxql::cli {

/// What a command does. It returns the exit status, or throws.
using Action = std::function<int()>;
/// Takes an option's value, once for each time that it is given. Throws Error to refuse it.
using ValueReader = std::function<void(const std::string&)>;

enum class Presence { optional, required, repeatable, oneOrMore };

/// The options of one command. This keeps CLI11, which is slow to compile, in one file.
class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  void flag(const std::string& name, const std::string& help, bool& given);
  void flag(const std::string& name, const std::string& help, const std::function<void()>& whenGiven);
  /// A flag that prints some text in place of running the command.
  void textFlag(const std::string& name, const std::string& help, const std::function<std::string()>& text);
  /// A flag that is accepted, and has no effect and no line in the help.
  void ignoredFlag(const std::string& name);
  void option(const std::string& name, const std::string& valueName, const std::string& help, const ValueReader& read,
              Presence presence = Presence::optional);
  void argument(const std::string& name, const std::string& help, const ValueReader& read,
                Presence presence = Presence::required);

 private:
  CLI::App* app_;
};

/// The program's commands. A subcommand's options may also stand before its name, if the main command has them.
class CommandLine {
 public:
  CommandLine(const std::string& program, const std::string& description, Action mainAction);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  ~CommandLine();

  Command main();
  Command add(const std::string& name, const std::string& description, Action action);

  /// Reads the arguments that follow the program's name, and returns what to do. Throws Error for a misuse.
  Action parse(const std::vector<std::string>& arguments);

 private:
  std::unique_ptr<CLI::App> app_;
  std::map<const CLI::App*, Action> actions_;
};

}  // namespace voxql::cli
