// Talking to the server. Every address carries the token that the page was opened with.

const TOKEN = new URLSearchParams(location.search).get("token");
const SERVER_GONE =
  "vistax label has stopped, or cannot be reached. All that was shown as saved is on disk. " +
  "If it has stopped, start it again, and open the new address.";

const addressOf = (path, query = {}) => `${path}?${new URLSearchParams({ ...query, token: TOKEN })}`;

// Gives the server's answer, or throws an error whose message is for the user.
async function ask(name, question = {}) {
  let response;
  try {
    response = await fetch(addressOf(`/api/${name}`), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(question),
    });
  } catch {
    throw new Error(SERVER_GONE);
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
