# Model-written. The first two private facts together rule out one option, and the last two another. In
# route, guide and supplier the shared facts favour both of those. In the others they favour one of those
# most, so that picking the dullest option fails too.
- id: route
  task: You must pick a road for a lorry.
  options: [Coast Road, Valley Road, Hill Road]
  answer: Hill Road
  shared:
    - Coast Road and Valley Road are short and smooth.
    - Hill Road is long and slow.
  private:
    - The lorry weighs 12 tons.
    - The bridge on Coast Road bears 10 tons.
    - The lorry is 4 metres high.
    - The tunnel on Valley Road is 3 metres high.
- id: hall
  task: You must book a hall for a wedding.
  options: [Oak Hall, Elm Hall, Ash Hall]
  answer: Elm Hall
  shared:
    - Oak Hall is cheap and beautiful.
    - Elm Hall is pleasant, at a fair price.
    - Ash Hall is plain and costs more.
  private:
    - The wedding has 150 guests.
    - Oak Hall holds 100 people.
    - The wedding is in May.
    - Ash Hall is closed from April to June.
- id: guide
  task: You must hire a guide for a tour.
  options: [Nora, Omar, Pia]
  answer: Pia
  shared:
    - Nora and Omar have ten years of experience and fine reviews.
    - Pia is new to the job.
  private:
    - The visitors understand only Italian.
    - Nora speaks only English and Greek.
    - The tour is on a Sunday.
    - Omar never works at weekends.
- id: dish
  task: You must order one dish for a dinner.
  options: [curry, pie, soup]
  answer: curry
  shared:
    - The pie has won prizes.
    - Most guests like the curry well enough.
    - The soup is rather dull.
  private:
    - One guest is allergic to cashews.
    - The soup is thickened with cashews.
    - The dinner starts in one hour.
    - The pie takes three hours to make.
- id: supplier
  task: You must pick a supplier of bricks.
  options: [Redco, Kilnworks, Claymore]
  answer: Claymore
  shared:
    - Redco and Kilnworks have the lowest prices.
    - Claymore is slow to answer the phone.
  private:
    - The building site is on an island.
    - Redco delivers on the mainland only.
    - The order must be for exactly 2,000 bricks.
    - Kilnworks takes no order under 10,000 bricks.
- id: camp
  task: You must pick a place for a school camp.
  options: [Lakeside, Pinewood, Stonefield]
  answer: Pinewood
  shared:
    - Lakeside has new cabins and fine views.
    - Pinewood has decent cabins.
    - Stonefield has old cabins beside a road.
  private:
    - One pupil uses a wheelchair.
    - Lakeside can be reached only by a steep stair.
    - The pupils are nine years old.
    - Stonefield admits nobody under twelve.
