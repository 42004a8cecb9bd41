// What the run put into the page. review_page.py describes each part.

const content = JSON.parse(byId("content").textContent);
byId("content").remove(); // it may be tens of megabytes
