// Shows the OpenAPI description, with a form that tries it.

import { h, show } from "../js/dom.js";

const description = await (await fetch("../api/openapi.json")).json();
const { summary, requestBody, responses } = description.paths["/api/move"].post;

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.join(", ");
  return schema.items ? `[${typeOf(schema.items)}]` : schema.type;
}

function table(rows) {
  const cells = (row) => row.map((cell) => h("td", cell));
  return h("table", ...rows.map((row) => h("tr", cells(row))));
}

function section(name) {
  const { properties, required, description: about } = description.components.schemas[name];
  const rows = Object.entries(properties).map(([key, schema]) => [
    h("code", key),
    required.includes(key) ? "required" : "optional",
    typeOf(schema),
    schema.description,
  ]);
  return [h("h2", name), about && h("p", about), table(rows)];
}

const example = JSON.stringify(requestBody.content["application/json"].example).replace(/,(?="\w+":)/g, ",\n  ");
const question = h("textarea", { rows: 11, spellcheck: "false" }, example);
const answer = h("output");

async function send() {
  try {
    const headers = { "content-type": "application/json" };
    const response = await fetch("../api/move", { method: "POST", headers, body: question.value });
    answer.value = `${response.status}\n${JSON.stringify(await response.json(), null, 2)}`;
  } catch (error) {
    answer.value = error.message;
  }
}

show(
  document.querySelector("main"),
  h("p", summary),
  h("label", "Request", question),
  h("button", { onclick: send }, "Send"),
  answer,
  ["Question", "Position", "Cante", "Move", "Error"].map(section),
  h("h2", "Responses"),
  table(Object.entries(responses).map(([code, response]) => [code, response.description])),
);
