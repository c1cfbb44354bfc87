#include <tickwork/config/error.h>
#include <tickwork/model/encoding.h>

namespace tickwork::detail {

void throwEncodingCutShort() { throw Error("an encoded message ends before its last field"); }

void throwEncodingDamaged(const char* cause) { throw Error(fmt::format("an encoded value is damaged: {}", cause)); }

void appendVarint(std::string& bytes, WideCount number) {
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>((number & 0x7F) | 0x80);
    bytes += static_cast<char>(number);
}

WideCount takeVarint(std::string_view& bytes) {
    WideCount number = 0;
    for (int shift = 0; shift < 128; shift += 7) {
        if (bytes.empty()) throwEncodingCutShort();
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        number |= WideCount{byte & 0x7FU} << shift;
        if (byte < 0x80) return number;
    }
    throwEncodingDamaged("a number has over 128 bits");
}

void CodingLimits::enter() {
    if (++depth > 1000) throw Error("an encoded value may be nested 1000 deep, and no deeper");
}

void CodingLimits::countEmptyElement() {
    if (++emptyElements > 1'000'000) throwEncodingDamaged("it has over a million elements with no fields");
}

bool& isCodingFingerprint() {
    thread_local bool isCoding = false;
    return isCoding;
}

void appendElements(std::string& bytes, std::vector<std::string>& elements) {
    if (!isCodingCheckpoint()) std::sort(elements.begin(), elements.end());
    for (const std::string& element : elements) bytes += element;
}

Encoder::Encoder(Encoding& writer) : OutputArchive(this), coder(writer) {}
Decoder::Decoder(Decoding& reader) : InputArchive(this), coder(reader), elementsLeft(8 * reader.bytes.size()) {}

void Decoder::admit(std::size_t count) {
    if (count > coder.bytes.size() || count > elementsLeft) throwEncodingCutShort();
    elementsLeft -= count;
}

template <class A, class Bytes>
Coder<A, Bytes>::Coder(Bytes& allBytes, CodingLimits& sharedLimits) : bytes(allBytes), limits(sharedLimits) {}
template <class A, class Bytes>
Coder<A, Bytes>::~Coder() = default;
template <class A, class Bytes>
A& Coder<A, Bytes>::getArchive() {
    return archive ? *archive : archive.emplace(*this);
}
template struct Coder<Encoder, std::string>;
template struct Coder<Decoder, std::string_view>;

}  // namespace tickwork::detail
