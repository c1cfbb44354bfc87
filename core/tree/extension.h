#pragma once

#include <tickwork/model/assign.h>

#include <atomic>
#include <memory>
#include <typeinfo>

namespace tickwork {
class Module;
}

namespace tickwork::detail {

/// The one way in which a later folder attaches data and behaviour to the module tree. An extension of the tree hears
/// about every module, on that module's thread. An extension of one module gets only the calls that say so.
class Extension {
public:
    virtual ~Extension() = default;

    /// The constructor has returned. The assignments are those that the parent passed to `add`.
    virtual void onConstructed(Module& /*module*/, const std::vector<Assign>& /*assignments*/) {}
    /// The module's build() is about to run.
    virtual void onBuilding(Module& /*module*/) {}
    /// A handler or an initialize() has added the module, which is now built with all that are inside it.
    virtual void onAdded(Module& /*module*/) {}
    /// The module's last initialize(), or its reinitialize(), has returned.
    virtual void onInitialized(Module& /*module*/) {}
    /// The model has called deleteModule(). Throwing refuses that.
    virtual void onDeleting(Module& /*module*/) {}
    /// For an extension of the module: its finish() has returned.
    virtual void onFinished(Module& /*module*/) {}
    /// The module will run no more, whether or not its finish() was called.
    virtual void onClosed(Module& /*module*/) {}
    /// For an extension of the module, once ModuleTree::noteProcess() has been called: the module is about to be
    /// destroyed. Its members, and all modules that go with it, still exist.
    virtual void onDestroying(Module& /*module*/) {}

private:
    friend class Extensions;

    std::atomic<Extension*> next_ = nullptr;
};

/// Owns at most one extension of each class, in the order of adding. While one thread adds, others may search.
class Extensions {
public:
    Extensions() = default;
    Extensions(const Extensions&) = delete;
    Extensions& operator=(const Extensions&) = delete;
    ~Extensions() {
        while (first_ != nullptr) erase(first_);
    }

    /// Null if there is none.
    template <class T>
    T* find() const {
        Extension* each = first_;
        while (each != nullptr && !is<T>(*each)) each = each->next_;
        return static_cast<T*>(each);
    }
    /// Makes the extension from the arguments if there is none yet.
    template <class T>
    [[gnu::noinline]] T& get(auto&&... arguments) {
        std::atomic<Extension*>& link = findLink<T>();
        if (link == nullptr) link.store(new T(arguments...), std::memory_order_release);
        return static_cast<T&>(*link);
    }
    template <class T>
    void remove() {
        if (std::atomic<Extension*>& link = findLink<T>(); link != nullptr) erase(link);
    }
    void forEach(const auto& visit) const {
        for (Extension* each = first_; each != nullptr; each = each->next_) visit(*each);
    }

private:
    /// All extensions are classes of this library, so each has one type_info, and the addresses can be compared.
    template <class T>
    static bool is(const Extension& extension) {
        static_assert(std::is_final_v<T>);
        return &typeid(extension) == &typeid(T);
    }
    /// The pointer to the T, or else the null one at the end of the list.
    template <class T>
    std::atomic<Extension*>& findLink() {
        std::atomic<Extension*>* link = &first_;
        while (*link != nullptr && !is<T>(**link)) link = &link->load()->next_;
        return *link;
    }
    static void erase(std::atomic<Extension*>& link) {
        const std::unique_ptr<Extension> erased{link};
        link.store(erased->next_, std::memory_order_release);
    }

    std::atomic<Extension*> first_ = nullptr;
};

}  // namespace tickwork::detail
