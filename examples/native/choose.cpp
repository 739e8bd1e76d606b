// Answers each line of the standard input, a position in JSON, with the action of a model from
// `guinote export --inputs position`. docs/positions.md has the commands that build and run it.

#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>
#include <onnxruntime_cxx_api.h>

using nlohmann::json;
using Inputs = std::map<std::string, std::vector<int32_t>>;

const std::string SUITS = "OCEB";
const std::vector<std::string> ACTIONS = [] {
  std::vector<std::string> names;
  for (char suit : SUITS)
    for (int number = 1; number <= 12; number++) names.push_back(std::to_string(number) + suit);
  for (char suit : SUITS) names.push_back(std::string("sing ") + suit);
  names.insert(names.end(), {"exchange", "declare", "ask", "pass"});
  return names;
}();
const std::vector<std::string> HOUSE_RULES = {"auto_declare", "auto_announce", "open_cantes", "many_cantes",
                                              "exchange_any"};

int number(const std::string& name, const std::vector<std::string>& names = ACTIONS) {
  return std::find(names.begin(), names.end(), name) - names.begin();
}

int suit(const std::string& letter) { return SUITS.find(letter); }

// A key that the position lacks reads as null, which is an empty list.
Inputs inputs_of(json p) {
  std::vector<int32_t> cards(48), legal(56), table(8), holders(48), ruled_out(48), cantes(20);
  for (auto& card : p["hand"]) cards.at(number(card)) = 1;
  if (!p["face_up"].is_null()) cards.at(number(p["face_up"])) = 2;
  for (auto& card : p["played"]) cards.at(number(card)) = 3;
  for (size_t turn = 0; turn < p["trick"].size(); turn++) cards.at(number(p["trick"][turn])) = 4 + turn;
  for (auto& action : p["legal"]) legal.at(number(action)) = 1;
  table = {p["deck"], suit(p["trump"]), p["points"][0], p["points"][1], 0, 0, 0, 0};

  // The rest is for the optional keys.
  for (auto& cante : p["cantes"]) {
    int place = cante["place"], hidden = cante["hidden"] == true;
    if (cante["suit"].is_null() || (hidden && place)) cantes.at(5 * place + 4)++;
    else cantes.at(5 * place + suit(cante["suit"])) = 1 + hidden;
  }
  for (int place = 0; place < p["players"]; place++) {
    for (auto key : {"played_by", "shown"})
      for (auto& card : p[key][place]) holders.at(number(card)) = 1 + place;
    for (auto& card : p["ruled_out"][place]) ruled_out.at(number(card)) |= 1 << place;
  }
  if (!p["vuelta"].is_null()) table[4] = 1 + p["vuelta"].get<bool>();
  if (!p["leader"].is_null()) table[5] = 1 + p["leader"].get<int>();
  for (int place : p["singers"]) table[6] |= 1 << place;
  for (auto& rule : p["house_rules"]) table[7] |= 1 << number(rule, HOUSE_RULES);
  return {{"cards", cards},     {"legal", legal},         {"table", table},
          {"holders", holders}, {"ruled_out", ruled_out}, {"cantes", cantes}};
}

std::vector<float> logits_of(Ort::Session& model, Inputs& inputs) {
  auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  std::vector<const char*> names;
  std::vector<Ort::Value> tensors;
  for (auto& [name, values] : inputs) {
    int64_t shape[] = {1, int64_t(values.size())};
    names.push_back(name.c_str());
    tensors.push_back(Ort::Value::CreateTensor(memory, values.data(), values.size(), shape, 2));
  }
  const char* output = "logits";
  auto outputs = model.Run(Ort::RunOptions(), names.data(), tensors.data(), tensors.size(), &output, 1);
  const float* logits = outputs[0].GetTensorData<float>();
  return {logits, logits + ACTIONS.size()};
}

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("usage: choose MODEL.onnx < positions.jsonl");
  Ort::Env runtime;
  runtime.DisableTelemetryEvents();
  Ort::Session model(runtime, arguments[1], Ort::SessionOptions());
  for (std::string line; std::getline(std::cin, line);) {
    Inputs inputs = inputs_of(json::parse(line));
    std::vector<float> logits = logits_of(model, inputs);
    // The best play. A model of a level below 5 is meant to be sampled, by the softmax of its logits.
    auto best = std::max_element(logits.begin(), logits.end()) - logits.begin();
    std::cout << json{{"action", ACTIONS[best]}, {"inputs", inputs}} << std::endl;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
