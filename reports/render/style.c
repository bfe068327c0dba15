#include "reports/render/style.h"

/* Each is a custom property, and a class that sets `color`, as only browsers know the former. */
static const struct {
    const char *name, *light, *dark;
} colors[] = {
    {"page", "#fff", "#0f1318"},    {"card", "#f6f8fa", "#181e26"},
    {"ink", "#1b2129", "#e4e9ef"},  {"dim", "#59636e", "#98a3af"},
    {"grid", "#dce1e7", "#2c3540"}, {"accent", "#1f63c6", "#6cb0ff"},
    {"good", "#17753a", "#56cf7b"}, {"warn", "#955f00", "#e6b54a"},
    {"bad", "#c4262e", "#ff8079"},  {"c0", "#1f63c6", "#6cb0ff"},
    {"c1", "#d9690d", "#ffa14f"},   {"c2", "#148a64", "#4fd1a1"},
    {"c3", "#a24fc7", "#d49bf0"},   {"c4", "#c4262e", "#ff8079"},
    {"c5", "#0e8ca0", "#52d0e5"},   {"c6", "#8f7d00", "#d9c53f"},
    {"c7", "#d0458c", "#ff94c8"},   {"c8", "#7a5236", "#c9a182"},
    {"c9", "#5c6670", "#aab4bf"},
};

#define MONO "ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace"

static const char drawing[] =
    "svg{overflow:visible;fill:currentColor}svg svg *{vector-effect:non-scaling-stroke}\n"
    "text{font:12px system-ui,'DejaVu Sans',sans-serif}.mono{font-family:" MONO "}\n"
    ".strong{font-weight:600}.large{font-size:17px}.lead{font-size:14px}.small{font-size:11px}\n"
    ".middle{text-anchor:middle}.end{text-anchor:end}\n"
    ".halo{stroke:var(--page);stroke-width:4;paint-order:stroke}\n"
    ".bars,.bar{opacity:.8}.shade{opacity:.22}\n"
    ".stroke,.curve,.dots,.median,.leader,.whisker,.estimate{fill:none;stroke:currentColor}\n"
    ".stroke,.dots{stroke-dasharray:none}.median{stroke-dasharray:4 3}\n"
    ".dotted{stroke-dasharray:2 3}.leader{opacity:.45;stroke-dasharray:1 2}\n"
    ".curve{stroke-width:1.6;stroke-linejoin:round}.whisker{stroke-width:3}\n"
    ".dots,.estimate{stroke-linecap:round}.dots{stroke-width:4.5}.few{stroke-width:6}\n"
    ".frame{overflow:hidden}.slanted{font-style:italic}\n"
    ".edge{fill:none;stroke:currentColor}.thick{stroke-width:3}\n"
    ".estimate{stroke-width:8}.target{opacity:0}.target:hover{opacity:.1}\n";

/* Line by line, as C promises no string literal of this length. */
static const char *const page[] = {
    (":root{color-scheme:light dark;--mono:" MONO "}"),
    "*{box-sizing:border-box}",
    "body{margin:0 auto;padding:28px 28px 40px;max-width:1080px;background:var(--page);",
    "color:var(--ink);font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}",
    "h1{font-size:24px;line-height:1.25;margin:56px 0 4px}",
    "h1:first-child{margin-top:0}",
    "h2::first-letter,summary::first-letter{text-transform:uppercase}",
    "h2{font-size:17px;margin:32px 0 8px}",
    "h3{font:600 14px/1.5 var(--mono);margin:18px 0 6px}",
    "h2 .dim,h3 .dim{font:13px system-ui,sans-serif}",
    "p{margin:8px 0}",
    "a{color:var(--accent);text-decoration:none}a:hover{text-decoration:underline}",
    "footer{margin-top:40px;color:var(--dim);font-size:13px}",
    "code,pre,.name,.rule{font-family:var(--mono);font-size:.92em}",
    "code,pre{background:var(--card);border-radius:6px}",
    "code{padding:1px 5px}",
    "pre{margin:8px 0;padding:12px 14px;white-space:pre-wrap}",
    ".rule{color:var(--dim);font-size:12px;margin-left:6px}",
    ".verdict{margin:18px 0;padding:10px 18px;background:var(--card);font-size:18px;",
    "border-left:4px solid var(--accent);border-radius:4px 8px 8px 4px}",
    ".verdict p{margin:4px 0}",
    ".verdict span,td.good,td.warn,td.bad{font-weight:600}",
    ".notes{margin:6px 0;font-size:13px}.notes p{margin:2px 0}",
    "dl{display:grid;grid-template-columns:fit-content(35%) 1fr;gap:3px 24px;margin:10px 0}",
    "dt{color:var(--dim);overflow-wrap:normal}dd{margin:0}",
    ".table{overflow-x:auto;margin:8px 0}",
    "table{border-collapse:collapse;width:100%;font-size:14px;",
    "font-variant-numeric:tabular-nums}",
    "th,td{padding:6px 9px;border-bottom:1px solid var(--grid);text-align:left}",
    "th{color:var(--dim);font-size:12px;font-weight:400;white-space:nowrap}",
    "th:first-child,td:first-child{padding-left:0}",
    ".number{text-align:right}.number,.short{white-space:nowrap}td.long{min-width:10em}",
    ".findings{list-style:none;margin:8px 0;padding:0}",
    ".findings li{display:flex;gap:12px;padding:7px 0;border-bottom:1px solid var(--grid)}",
    ".findings p{margin:0;font-size:14px}",
    ".status{flex:0 0 76px;align-self:start;border:1px solid;border-radius:11px;font-size:12px;",
    "line-height:19px;text-align:center}",
    "details{margin:16px 0}summary{cursor:pointer;font-weight:600}",
    ".plots{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,400px),1fr));",
    "gap:12px}",
    "figure{margin:0;padding:10px 24px 8px 14px;border:1px solid var(--grid);border-radius:8px;",
    "break-inside:avoid}",
    "figure.main{grid-column:1/-1;overflow-x:auto}",
    "figcaption{display:flex;flex-wrap:wrap;gap:0 14px;margin-bottom:8px;font-size:12px;",
    "color:var(--dim)}",
    "figcaption b{flex:1 0 auto;max-width:100%;color:var(--ink);font-weight:400}",
    "figcaption svg{margin-right:5px}",
    "figure div{padding-left:10px}figure .scaled{padding-left:46px}.main div{padding:0}",
    "svg{vertical-align:middle}",
    "@media (max-width:700px){body{padding:16px 14px}.verdict{font-size:16px;padding:8px 12px}",
    "dl{column-gap:14px;font-size:14px}",
    ".findings li{display:block}.status{float:left;margin:0 8px 0 0;padding:0 10px}",
    ".stacked table,.stacked tbody{display:block}.stacked thead,.stacked td:empty{display:none}",
    ".stacked tr{display:flex;flex-wrap:wrap;align-items:end;gap:4px 18px;padding:9px 0;",
    "border-bottom:1px solid var(--grid)}",
    ".stacked td{padding:0;border:0;text-align:left}",
    ".stacked td.long{white-space:normal}",
    ".stacked td:first-child{flex:0 0 100%;font-weight:600}",
    ".stacked td+td::before{content:attr(data-label);display:block;color:var(--dim);",
    "font-size:11px;font-weight:400}}",
};

static void put_colors(struct strbuf *out, bool dark)
{
    for (size_t i = 0; i < ARRAY_LEN(colors); i++) {
        const char *value = dark ? colors[i].dark : colors[i].light;

        strbuf_printf(out, ":root{--%s:%s}.%s{color:%s}", colors[i].name, value, colors[i].name,
                      value);
    }
}

void style_drawing(struct strbuf *out)
{
    put_colors(out, false);
    strbuf_add(out, "\n@media (prefers-color-scheme:dark){");
    put_colors(out, true);
    strbuf_printf(out, "}\n%s", drawing);
}

void style_page(struct strbuf *out)
{
    style_drawing(out);
    for (size_t i = 0; i < ARRAY_LEN(page); i++)
        strbuf_printf(out, "%s\n", page[i]);
}
