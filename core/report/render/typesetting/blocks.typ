// How each block of a report looks. Every string comes from the JSON document, as text.
#let (ink, grey, rule, blue, wash) = (rgb("1c2733"), rgb("566270"), rgb("dde3e9"), rgb("0072b2"), rgb("eef5fa"))
#let (text-width, text-height) = (174mm, 262mm)
#let sans(size, body, ..style) = text(font: "DejaVu Sans", size: size, ..style, body)

#let house-style(body) = {
  set text(font: "Libertinus Serif", size: 10pt, fill: ink, lang: "en")
  set par(leading: 0.55em, spacing: 0pt)
  set block(spacing: 0pt)
  set figure(numbering: none, gap: 5pt)
  show heading: it => sans(11.5pt, weight: "bold", fill: blue, it)
  show figure.caption: it => align(left, block(width: 100%, sans(7.3pt, it.body)))
  show figure.where(kind: table): set figure.caption(position: top)
  show figure.where(kind: table): set block(breakable: true)
  // Lets a very long word, other than a hash, break instead of running into the next cell.
  show regex("[^\s]{28,}"): it => if it.text.match(regex("^[0-9a-f]+$")) != none { it } else {
    it.text.clusters().map(letter => [#letter#sym.zws]).join()
  }
  body
}

// "Table 3." in bold, and what follows it.
#let caption(text) = if text != "" {
  let number = text.find(regex("^(Table|Figure) \d+[.,]"))
  if number == none { text } else { [#strong(number)#text.slice(number.len())] }
}

#let two-lines(cell) = {
  let (first, ..rest) = cell.split("\n")
  first
  if rest != () { linebreak(); text(size: 0.86em, fill: grey, rest.join(" ")) }
}

#let page-of(id) = counter(page).at(label(id)).first()

// While blocks are only being measured there are no pages yet, so each link takes the room of two digits.
#let page-links(ids) = context if query(label(ids.first())) == () { ids.map(_ => "00").join(", ") } else {
  ids.dedup(key: page-of).map(id => link(label(id), text(fill: blue, str(page-of(id))))).join(", ")
}

#let table-row(it, place) = {
  let (row, count) = (it.rows.at(place), it.columns.len())
  if row.len() == 1 and count > 1 {
    return (table.header(level: 2, repeat: false, table.cell(colspan: count, fill: wash, strong(row.first()))),)
  }
  let (cells, targets) = (row.map(two-lines), it.links.at(place, default: ()))
  if targets != () { cells.at(-1) += [ (p.~#page-links(targets))] }
  let verdict = it.verdicts.at(place, default: "")
  if verdict != "" { cells.at(1) = [#strong(verdict)#row.at(1).slice(verdict.len())] }
  if row.first().starts-with("\u{2003}") { cells.at(0) = pad(left: 1em, two-lines(row.first().trim())) }
  cells
}

#let table-of(it, ..cells) = sans(it.size * 1pt, table(
  columns: it.widths.map(width => width * 1fr),
  inset: (x: 3pt, y: 3.4pt),
  align: (x, _) => horizon + if x == 0 or x in it.prose { left } else { center },
  stroke: (_, y) => (top: if y == 0 { 0.8pt + ink } else if y == 1 { 0.5pt + ink } else { 0.3pt + rule }),
  ..cells,
))

// The rows from `start` up to `end`, under the caption and the head, and over the note if they are the last.
#let draw-table(it, start, end) = {
  let head = table.header(..it.columns.map(name => strong(two-lines(name))))
  let body = table-of(it, head, ..range(start, end).map(table-row.with(it)).flatten(), table.hline(stroke: 0.8pt + ink))
  let title = if start > 0 and it.caption != "" { it.caption.split(".").first() + ", continued" } else { it.caption }
  if title == "" { body } else { figure(body, kind: table, caption: caption(title)) }
  if it.note != "" and end == it.rows.len() { block(above: 5pt, sans(6.6pt, fill: grey, it.note)) }
}

#let draw-flow(it) = sans(7.5pt, {
  let boxed(body, ..style) = rect(width: 100%, inset: 5pt, radius: 2pt, stroke: 0.6pt + grey, ..style, body)
  let counted(label) = {
    let (first, ..rest) = label.split("\n")
    boxed[#first \ #strong(rest.join(" "))]
  }
  let rows = ()
  for (place, (stage, excluded)) in it.stages.enumerate() {
    rows += ([], counted(stage), [])
    if it.endings != () or place + 1 < it.stages.len() {
      let dashed = (paint: grey, thickness: 0.6pt, dash: "dashed")
      let aside = if excluded != () { boxed(align(left, [*Excluded* \ #excluded.join(linebreak())]), stroke: dashed) }
      rows += ([], text(size: 11pt, fill: grey)[↓], aside)
    }
  }
  grid(columns: (1.3fr, 1fr, 1.3fr), gutter: 3pt, align: center + horizon, ..rows)
  if it.endings != () {
    block(above: 4pt, grid(columns: (1fr,) * it.endings.len(), gutter: 6pt, align: center, ..it.endings.map(counted)))
  }
})

#let draw-facts(it) = grid(
  columns: (1fr,) * calc.min(it.items.len(), 5),
  gutter: 8pt,
  ..it.items.map(((label, value)) => if it.large {
    [#sans(15pt, weight: "bold", fill: blue, value) \ #sans(7pt, label)]
  } else { [#sans(6.5pt, fill: grey, label) \ #sans(8pt, value)] }),
)

// One that is taller than a page is shrunk to fit.
#let draw-figure(it) = context {
  let picture = image.with(bytes(it.svg), format: "svg", alt: it.alt)
  let tallest = 0.85 * text-height
  let sized = if measure(picture()).height > tallest { picture(height: tallest) } else { picture() }
  figure(sized, caption: caption(it.caption))
}

#let draw-paragraph(it) = if it.style == "answer" {
  block(width: 100%, fill: wash, stroke: (left: 2pt + blue), inset: 7pt, text(size: 10.8pt, it.text))
} else if it.style == "heading" { sans(8.3pt, weight: "bold", it.text) } else if it.style == "method" {
  par(text(size: 8.5pt, fill: grey, it.text))
} else { par(it.text) }

#let draw-masthead(it) = {
  let logo = if it.logo != () { image(bytes(it.logo), height: 10mm, width: 50mm, fit: "contain", alt: "Logo") }
  grid(columns: (1fr, auto), align: bottom, sans(7pt, fill: grey, tracking: 0.5pt, upper(it.kind)), logo)
  if it.notice != "" { block(above: 7pt, sans(8pt, weight: "bold", it.notice)) }
  [#block(above: 7pt, sans(15pt, weight: "bold", it.title)) #label(it.id)]
}

#let draw-contents(it) = {
  block(below: 9pt, sans(11.5pt, weight: "bold", fill: blue)[Contents])
  let entry((id, title)) = {
    let (number, ..words) = title.split(" ")
    let line(page) = [#box(width: 1.8em, number)#words.join(" ") #box(width: 1fr, repeat(gap: 0.15em)[.]) #page]
    context if query(label(id)) == () { line("00") } else { link(label(id), line(page-of(id))) }
  }
  let halves = it.entries.map(entry).chunks(calc.ceil(it.entries.len() / 2))
  sans(8pt, grid(columns: (1fr, 1fr), gutter: 2.5em, ..halves.map(half => half.join(linebreak()))))
}

#let draw-section(it) = grid(
  columns: (1fr, auto),
  align: bottom,
  [#heading(it.title) #label(it.id)],
  if it.tripod != () { sans(6.5pt, fill: grey)[TRIPOD+AI #it.tripod.join(", ")] },
)

#let drawers = (
  table: it => draw-table(it, it.at("start", default: 0), it.at("end", default: it.rows.len())),
  bullets: it => list(..it.items),
  flow: draw-flow,
  facts: draw-facts,
  figure: draw-figure,
  paragraph: draw-paragraph,
  masthead: draw-masthead,
  contents: draw-contents,
  section: draw-section,
)
#let draw(it) = block(width: 100%, drawers.at(it.type)(it))
#let draw-all(blocks) = for it in blocks { v(it.above * 1pt); draw(it) }

// Page one as it is before being scaled by that factor. An estimate's limits stay on one line.
#let front-page(blocks, factor) = block(width: text-width / factor, {
  show regex("\\([−\\d.%]+ to [−\\d.%]+\\)"): box
  draw-all(blocks)
})
