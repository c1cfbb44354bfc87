#include <tickwork/extension/event_hash.h>
#include <tickwork/model/port.h>

namespace tickwork {
namespace {

/// Users keep fingerprints in their ini files, and any change to this hash would change them all.
class EventHash {
public:
    explicit EventHash(std::uint64_t state) : state_(state) {}

    void add(std::uint64_t word) {
        state_ = (state_ + word + 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9;
        state_ = (state_ ^ state_ >> 31) * 0x94D049BB133111EB;
        state_ ^= state_ >> 29;
    }
    void add(std::string_view bytes) {
        add(bytes.size());
        for (std::uint64_t word = 0; bytes.size() >= sizeof word; add(word))
            detail::takeBytes(bytes, &word, sizeof word);
        if (bytes.empty()) return;
        // Most names are a few letters, which a loop copies sooner than a call of memcpy would.
        std::uint64_t rest = 0;
        for (std::size_t i = bytes.size(); i != 0; --i) rest = rest << 8 | static_cast<unsigned char>(bytes[i - 1]);
        add(rest);
    }
    std::uint64_t get() const { return state_; }

private:
    std::uint64_t state_;
};

}  // namespace

std::uint64_t hashText(std::uint64_t state, std::string_view text) {
    EventHash hash{state};
    hash.add(text);
    return hash.get();
}

std::uint64_t hashEvent(std::uint64_t state, Event& event) {
    EventHash hash{state};
    hash.add(static_cast<std::uint64_t>(event.getArrivalTime().ticks()));
    hash.add(static_cast<std::uint64_t>(event.getArrivalTime().ticks() >> 64));
    hash.add(static_cast<std::uint64_t>(event.getPriority().value));
    if (const Port* port = event.getPort()) {
        hash.add(port->getName());
        hash.add(static_cast<std::uint64_t>(port->getIndex()));
        const auto [type, message] = event.getMessage();
        if (type->isHashed && type->isPlainData && type->shape->kind != FieldKind::Record && type->size <= 8) {
            hash.add({static_cast<const char*>(message), type->size});  // A number is encoded as its own bytes.
        } else if (type->isHashed) {
            thread_local std::string bytes;
            bytes.clear();
            type->encode(bytes, message);
            hash.add(bytes);
        }
    }
    return hash.get();
}

}  // namespace tickwork
