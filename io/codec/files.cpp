#include "io/codec/files.hpp"

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "core/model/error.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/kinds.hpp"
#include "io/codec/slips.hpp"
#include "io/log/log.hpp"
#include "io/os/text.hpp"

namespace stepdown {
namespace {

namespace fs = std::filesystem;

std::string_view display_name(const std::string& path) {
  return path == "-" ? std::string_view{"standard input"} : path;
}

std::vector<std::string> files_at(const std::string& path) {
  std::error_code unreadable;  // opening it will say why
  if (path == "-" || !fs::is_directory(path, unreadable)) return {path};
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator{path}) {
    const fs::path extension = entry.path().extension();
    if (entry.is_regular_file() && (extension == ".json" || extension == ".yaml" || extension == ".yml")) {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) throw Error("{}: the directory has no .json, .yaml or .yml file", path);
  std::ranges::sort(files);
  return files;
}

// No cluster has such a namespace, so its objects are probably meant to be with others.
bool impossible_namespace(Json metadata) {
  return metadata.is_object() &&
         metadata["namespace"].text().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos;
}

// Dumps overlap, and a pod that was counted twice would fill its node twice. So the last of each name counts.
class DistinctObjects {
 public:
  void add(const Kind& kind, Json object) {
    const Json metadata = object["metadata"];
    const std::string name = metadata["name"].text();
    if (name.empty() && !metadata["generateName"]) throw Error("it has no metadata.name");
    entries_.push_back({&kind, kind.codec.decode(object, nullptr)});
    if (name.empty()) return;
    const Symbol ns = kind.scope == Kind::Scope::Namespaced ? decode_namespace_of(object) : Symbol{};
    const std::size_t position = entries_.size() - 1;
    const auto [known, is_new] = positions_.try_emplace(fmt::format("{}/{}/{}", kind.name, ns, name), position);
    if (!is_new) entries_[std::exchange(known->second, position)].object.reset();
  }

  [[nodiscard]] Objects objects() const {
    Objects all;
    for (const Kind& kind : object_kinds()) {
      const bool absent = kind.optional() && std::ranges::find(entries_, &kind, &Entry::kind) == entries_.end();
      if (absent) all.unavailable_kinds.emplace(kind.name);
    }
    for (const Entry& entry : entries_) {
      if (entry.object) entry.kind->codec.add(all, entry.object);
    }
    return all;
  }

 private:
  struct Entry {
    const Kind* kind;
    AnyObject object;  // null if a later one replaced it
  };
  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace

std::string read_input(const std::string& path, std::size_t max_bytes) {
  const auto close = [](std::FILE* opened) { return opened == stdin ? 0 : std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> file{path == "-" ? stdin : std::fopen(path.c_str(), "rb")};
  if (!file) throw Error("{}: {}", path, std::strerror(errno));
  const auto check_size = [&](std::size_t size) {
    if (size > max_bytes) throw Error("{}: larger than the limit of {} MiB", display_name(path), max_bytes >> 20);
  };

  std::string text;
  std::error_code unknown;
  if (const auto size = fs::file_size(path, unknown); !unknown) {
    check_size(size);
    text.reserve(size);
  }
  std::array<char, 1 << 16> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    check_size(text.size() + count);
    text.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw Error("{}: {}", display_name(path), std::strerror(errno));
  return decode_text(std::move(text));
}

void for_each_object(const std::vector<std::string>& paths, const ObjectVisitor& visit) {
  for (const std::string& path : paths) {
    for (const std::string& file : files_at(path)) {
      std::string text = read_input(file);
      try {
        bool warned = false;
        for_each_object_in(std::move(text), [&](const TypedObject& object) {
          if (const Json metadata = object.json["metadata"]; !warned && impossible_namespace(metadata)) {
            log::warn("{}: \"{:.70}\" is not a valid name for a namespace", display_name(file),
                      metadata["namespace"].text());
            warned = true;
          }
          visit(object);
        });
      } catch (const Error& error) {
        throw Error("{}: {}", display_name(file), error.what());
      }
    }
  }
}

Objects read_objects(const std::vector<std::string>& paths) {
  DistinctObjects distinct;
  for_each_object(paths, [&](const TypedObject& object) {
    for (const Kind& kind : object_kinds()) {
      if (object.is(kind.group, kind.name)) distinct.add(kind, object.json);
    }
  });
  Objects objects = distinct.objects();
  for (const std::string& slip : dump_slips(objects)) log::warn("{}", slip);
  return objects;
}

}  // namespace stepdown
