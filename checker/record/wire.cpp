#include "record/wire.hpp"

#include "record/codec.hpp"

namespace warpschool::wire {
namespace {

enum class Tag : std::uint8_t {
    call,
    operation,
    allocation,
    annotation,
    result,
    finding,
    started,
    cause,
    clock,
    place,
    clue,
    steps,
    image,
    status,
    exit
};

constexpr std::size_t most_findings = 1000, most_places = 4, most_causes = 1000,
                      most_clues = 10'000, most_images = 1000;

constexpr auto last(Tag /*type*/) {
    return Tag::exit;
}

std::string framed(Tag tag, const auto&... item) {
    Encoder out;
    out(Length{0}, tag, item...);
    const auto length = static_cast<Length>(out.bytes.size() - sizeof(Length));
    std::memcpy(out.bytes.data(), &length, sizeof length);
    return std::move(out.bytes);
}

template <class T>
void store(std::vector<T>& items, T item) {
    const auto index = static_cast<std::size_t>(item.id);
    if (index > items.size()) throw Error("a message skips an id");
    if (index == items.size()) items.emplace_back();
    items[index] = std::move(item);
}

bool ids_are_indices(const Record& record) {
    const Trace& trace = record.trace;
    const auto names = [](Id id, const auto& items) {
        return static_cast<std::size_t>(id) < items.size();
    };
    const auto may_name = [&](Id id, const auto& items) { return id == no_id || names(id, items); };
    bool sound = true;
    for (const Call& call : trace.calls) {
        sound &= may_name(call.inside_callback, trace.operations);
        for (const Id id : call.after) sound &= id >= 0 && id < call.id;
        for (const Id id : call.waited_for) sound &= names(id, trace.operations);
    }
    for (const Operation& operation : trace.operations) {
        sound &= names(operation.call, trace.calls) && may_name(operation.captured, trace.calls);
        for (const Id id : operation.after) sound &= id >= 0 && id < operation.id;
        for (const Span& span : operation.reads)
            sound &= may_name(span.allocation, trace.allocations);
        for (const Span& span : operation.writes)
            sound &= may_name(span.allocation, trace.allocations);
    }
    for (const Allocation& allocation : trace.allocations) {
        sound &=
            may_name(allocation.made_by, trace.calls) && may_name(allocation.freed_by, trace.calls);
    }
    for (const Annotation& annotation : trace.annotations) {
        for (const Moment* moment : {&annotation.start, &annotation.end}) {
            for (const Id id : moment->after) sound &= names(id, trace.calls);
        }
    }
    for (const Result& result : record.results) {
        sound &= static_cast<std::size_t>(result.calls_before) <= trace.calls.size() &&
                 may_name(result.inside_callback, trace.operations);
    }
    for (const FailureCause& cause : record.failure_causes) sound &= names(cause.call, trace.calls);
    for (const ClockRead& read : record.clock_reads) sound &= may_name(read.last_call, trace.calls);
    for (const inquiry::Clue& clue : record.clues) {
        sound &= may_name(clue.operation, trace.operations) &&
                 may_name(clue.place.allocation, trace.allocations);
    }
    return sound && (record.steps == nullptr || steps::is_sound(*record.steps));
}

}  // namespace

std::string encode(const Setup& setup) {
    return encoded(setup);
}

Setup decode_setup(std::string_view bytes) {
    return decoded<Setup>(bytes);
}

std::string message(const Call& call) {
    return framed(Tag::call, call);
}
std::string message(const Operation& operation) {
    return framed(Tag::operation, operation);
}
std::string message(const Allocation& allocation) {
    return framed(Tag::allocation, allocation);
}
std::string message(const Annotation& annotation) {
    return framed(Tag::annotation, annotation);
}
std::string message(const Result& result) {
    return framed(Tag::result, result);
}
std::string message(const FailureCause& cause) {
    return framed(Tag::cause, cause);
}
std::string message(const ClockRead& read) {
    return framed(Tag::clock, read);
}
std::string message(const Finding& finding) {
    return framed(Tag::finding, finding);
}
std::string message(const inquiry::Clue& clue) {
    return framed(Tag::clue, clue);
}
std::string message(const steps::Recording& recording) {
    return framed(Tag::steps, recording);
}
std::string exit_message(const Location& place) {
    return framed(Tag::exit, place);
}

std::string message(const Image& image) {
    return framed(Tag::image, image.path, image.base, image.begin, image.end);
}
std::string status_message(int exit_code) {
    return framed(Tag::status, exit_code);
}

std::string started_message() {
    return framed(Tag::started);
}
std::string message(const Location& place) {
    return framed(Tag::place, place);
}

void set_frames(std::string& place_message, std::span<const std::uint64_t> frames) {
    const std::size_t end = place_message.size() - sizeof(Location::provided);
    std::memcpy(&place_message[end - frames.size_bytes()], frames.data(), frames.size_bytes());
}

void Receiver::receive(std::string_view bytes) {
    if (damaged_) return;
    pending_ += bytes;
    Decoder in{pending_};
    try {
        while (in.bytes.size() >= sizeof(Length) &&
               Decoder{in}.get<Length>() <= in.bytes.size() - sizeof(Length)) {
            apply(in.take(in.get<Length>()));
        }
    } catch (const Error&) {
        damaged_ = true;
    }
    pending_.erase(0, pending_.size() - in.bytes.size());
}

void Receiver::apply(std::string_view message) {
    Decoder in{message};
    switch (in.get<Tag>()) {
        case Tag::call:
            return store(record_.trace.calls, in.get<Call>());
        case Tag::operation:
            return store(record_.trace.operations, in.get<Operation>());
        case Tag::allocation:
            return store(record_.trace.allocations, in.get<Allocation>());
        case Tag::annotation:
            return store(record_.trace.annotations, in.get<Annotation>());
        case Tag::result:
            return record_.results.push_back(in.get<Result>());
        case Tag::cause:
            if (record_.failure_causes.size() < most_causes)
                record_.failure_causes.push_back(in.get<FailureCause>());
            return;
        case Tag::clock:
            return record_.clock_reads.push_back(in.get<ClockRead>());
        case Tag::started:
            started_ = true;
            return;
        case Tag::place:
            if (last_places_.size() < most_places) last_places_.push_back(in.get<Location>());
            return;
        case Tag::clue:
            if (record_.clues.size() < most_clues) record_.clues.push_back(in.get<inquiry::Clue>());
            return;
        case Tag::steps:
            record_.steps = std::make_shared<steps::Recording>(in.get<steps::Recording>());
            return;
        case Tag::image: {
            Image image;
            in(image.path, image.base, image.begin, image.end);
            if (images_.size() < most_images) images_.push_back(std::move(image));
            return;
        }
        case Tag::status:
            record_.exit_code = in.get<int>();
            return;
        case Tag::exit:
            record_.exited_at = in.get<Location>();
            return;
        case Tag::finding:
            if (record_.findings.size() < most_findings)
                fold_into(record_.findings, in.get<Finding>());
    }
}

Record Receiver::finish() {
    damaged_ = damaged_ || !ids_are_indices(record_);
    if (damaged_) {
        record_.trace = {};
        record_.results.clear();
        record_.failure_causes.clear();
        record_.clock_reads.clear();
        record_.clues.clear();
        record_.steps.reset();
    }
    return std::move(record_);
}

}  // namespace warpschool::wire
