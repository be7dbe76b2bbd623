// The height of every block and table row in points, and the largest scale at which page one is one page.
#import "blocks.typ": *
#let report = json(bytes(sys.inputs.content))
#show: house-style

#let height(body) = measure(body, width: text-width).height.pt()
#let sizes(it) = if it.type != "table" { (height: height(draw(it)), rows: (), note: 0) } else {
  let head = height(draw(it + (rows: (), note: "")))
  let rows = range(it.rows.len()).map(place => height(table-of(it, ..table-row(it, place))))
  (height: head, rows: rows, note: height(draw(it + (rows: ()))) - head)
}
#let front-height(factor) = measure(front-page(report.blocks.slice(0, report.front), factor)).height * factor

#context {
  let factor = range(112, 72, step: -4).map(step => step / 100).find(factor => front-height(factor) < text-height)
  let fill = if factor != none { front-height(factor) / text-height }
  [#metadata((page: text-height.pt(), factor: factor, fill: fill, blocks: report.blocks.map(sizes))) <sizes>]
}
