#include "cli/views.hpp"

#include "base/files.hpp"
#include "report/counters.hpp"
#include "report/timeline.hpp"

namespace warpschool::cli {

std::string show_views(const ViewOptions& options, const Trace& trace, double cost_scale) {
    std::string text = options.counters ? "\n" + report::counters_text(trace) : "";
    if (!options.wants_timeline()) return text;

    const analysis::Timeline timeline = analysis::has_measurements(trace)
                                            ? analysis::measured_timeline(trace)
                                            : analysis::model_timeline(trace, cost_scale);
    if (options.timeline) text += "\n" + report::timeline_text(trace, timeline);
    if (!options.timeline_file.empty()) {
        const auto draw = options.timeline_file.ends_with(".svg") ? report::timeline_svg
                                                                  : report::timeline_trace_events;
        write_file(options.timeline_file, draw(trace, timeline));
    }
    return text;
}

}  // namespace warpschool::cli
