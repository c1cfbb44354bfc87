#pragma once

#include <tickwork/runner/run_collection.h>

#include <memory>
#include <string>

namespace tickwork {

namespace os {
class PendingFile;
}

/// One HTML page that needs no other file and no network. The runs should have RunSummary::Detail::Report.
std::string renderReport(const RunCollection& runs);

/// The file for a report. Open it before the runs, so that a path that cannot be written costs no time.
class ReportFile {
public:
    explicit ReportFile(const std::string& path);
    /// An earlier file of that name stays unless write() has succeeded.
    ~ReportFile();

    /// Call it once.
    void write(const RunCollection& runs);

private:
    std::unique_ptr<os::PendingFile> file_;
};

}  // namespace tickwork
