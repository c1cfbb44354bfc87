#pragma once

namespace tickwork {

/// The base of what can stand in one IntrusiveList at a time. It leaves the list when it is destroyed, and hands its
/// place on when it is moved.
class ListNode {
public:
    ListNode() = default;
    ListNode(ListNode&& other) noexcept {
        if (other.isListed()) linkBefore(other);
        other.unlist();
    }
    ~ListNode() { bypass(); }

    bool isListed() const { return next_ != this; }
    void unlist() {
        bypass();
        previous_ = next_ = this;
    }

private:
    template <class T>
    friend class IntrusiveList;

    void bypass() {
        previous_->next_ = next_;
        next_->previous_ = previous_;
    }
    void linkBefore(ListNode& next) {
        previous_ = next.previous_;
        next_ = &next;
        next.previous_ = previous_->next_ = this;
    }

    ListNode* previous_ = this;
    ListNode* next_ = this;
};

/// A list that neither owns its elements nor allocates. A function gives null if there is no such element.
template <class T>
class IntrusiveList {
public:
    IntrusiveList() = default;
    IntrusiveList(const IntrusiveList&) = delete;
    IntrusiveList& operator=(const IntrusiveList&) = delete;
    ~IntrusiveList() {
        while (!isEmpty()) ends_.next_->unlist();
    }

    bool isEmpty() const { return !ends_.isListed(); }
    T* getFirst() const { return toElement(ends_.next_); }
    T* getLast() const { return toElement(ends_.previous_); }
    T* getNext(const ListNode& element) const { return toElement(element.next_); }
    T* getPrevious(const ListNode& element) const { return toElement(element.previous_); }

    /// These two take the element out of the list that it was in.
    void append(ListNode& element) { insertBefore(ends_, element); }
    static void insertBefore(ListNode& next, ListNode& element) {
        element.bypass();
        element.linkBefore(next);
    }
    T* takeFirst() {
        ListNode* first = ends_.next_;
        first->unlist();
        return toElement(first);
    }

private:
    T* toElement(ListNode* node) const { return node != &ends_ ? static_cast<T*>(node) : nullptr; }

    ListNode ends_;
};

}  // namespace tickwork
