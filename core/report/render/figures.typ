// Each figure on a page of its own size, to be saved as an image.
#set page(width: auto, height: auto, margin: 2pt)
#json(bytes(sys.inputs.content)).map(svg => image(bytes(svg), format: "svg")).join(pagebreak())
