#pragma once
#include <map>
#include <sstream>
#include <string>
#include <vector>

// Header-only, and so the largest header of the project.
class Json {
 public:
  Json& set(const std::string& key, double number) {
    std::ostringstream text;
    text << number;
    members_[key] = text.str();
    return *this;
  }

  Json& set(const std::string& key, const std::string& text) {
    members_[key] = quote(text);
    return *this;
  }

  Json& set(const std::string& key, const std::vector<Json>& items) {
    std::string list;
    for (const Json& item : items) list += (list.empty() ? "" : ",") + item.dump();
    members_[key] = "[" + list + "]";
    return *this;
  }

  std::string dump() const {
    std::string object;
    for (const auto& [key, value] : members_) object += (object.empty() ? "" : ",") + quote(key) + ":" + value;
    return "{" + object + "}";
  }

 private:
  static std::string quote(const std::string& text) {
    std::string quoted = "\"";
    for (char letter : text) {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter;
    }
    return quoted + '"';
  }

  std::map<std::string, std::string> members_;
};
