#include "filter.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>

#include "child.h"
#include "process.h"

namespace tickwork::os {

void replaceProcess(std::vector<std::string> command, const char* program) {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
    ::execvp(program != nullptr ? program : arguments[0], arguments.data());
    const int error = errno;
    failTo("start " + command[0], error);
}

std::string runFilter(std::vector<std::string> command, std::string_view input, std::chrono::seconds timeout) {
    // With files and not pipes, neither side can be left waiting for the other.
    const File source = File::createTemporary();
    const File output = File::createTemporary();
    const File errors = File::createTemporary();
    source.write(input);

    const auto becomeFilter = [&] {
        ::lseek(source.getDescriptor(), 0, SEEK_SET);
        ::dup2(source.getDescriptor(), STDIN_FILENO);
        ::dup2(output.getDescriptor(), STDOUT_FILENO);
        ::dup2(errors.getDescriptor(), STDERR_FILENO);
        ::alarm(static_cast<unsigned>(timeout.count()));  // It outlives the exec, and ends the program.
        replaceProcess(command);
    };
    const Child::Ending ending = Child{becomeFilter}.wait();
    if (ending.isSuccess) return output.readStart(output.getSize());
    throw Error{fmt::format("'{}' {} ({})", command[0], ending.description,
                            boost::trim_copy(errors.readStart(errors.getSize())))};
}

}  // namespace tickwork::os
