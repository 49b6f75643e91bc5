from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def read_frame(path: Path) -> pd.DataFrame:
    """Read Parquet. Integers and booleans get pandas's nullable types where a value is missing."""
    table = pq.ParquetFile(path).read()
    frame: pd.DataFrame = table.to_pandas(types_mapper=_NULLABLE.get)

    # SciPy, statsmodels and Matplotlib are surest with NumPy's own types.
    whole = {
        name: column.type.to_pandas_dtype()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if column.type in _NULLABLE and column.null_count == 0
    }
    return frame.astype(whole)
